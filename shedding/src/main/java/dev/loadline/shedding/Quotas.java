package dev.loadline.shedding;

import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.Rate;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.limiter.Quota;
import dev.loadline.limiter.QuotaTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which quotas a request owes. */
final class Quotas {
    private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

    private final QuotaTable table;
    private final List<Quota> general = new ArrayList<>();
    private final Map<String, List<Quota>> byRoute = new HashMap<>();
    private final AtomicBoolean principalSeenOrMissed = new AtomicBoolean();

    Quotas(@Nullable Rate perKey, @Nullable Rate total, List<Route> routes, QuotaTable table) {
        this.table = table;
        if (perKey != null) {
            general.add(new Quota("per-key", perKey, true));
        }
        if (total != null) {
            general.add(new Quota("total", total, false));
        }
        for (Route route : routes) {
            if (route.quota() != null) {
                Quota own = new Quota("route-" + route.name(), route.quota(), true);
                byRoute.put(
                        route.name(),
                        Stream.concat(Stream.of(own), general.stream()).toList());
            }
        }
    }

    List<Quota> all() {
        return Stream.concat(general.stream(), byRoute.values().stream().map(quotas -> quotas.get(0)))
                .toList();
    }

    boolean countsByKey() {
        return !byRoute.isEmpty() || general.stream().anyMatch(Quota::perKey);
    }

    /** What is due on arrival. Quotas by principal wait until the principal is known. */
    List<Quota> dueFrom(RequestContext request, boolean awaitsPrincipal) {
        List<Quota> all = byRoute.isEmpty() ? general : byRoute.getOrDefault(request.route(), general);
        return awaitsPrincipal ? all.stream().filter(quota -> !quota.perKey()).toList() : all;
    }

    @Nullable
    Rejection tryTake(List<Quota> quotas, RequestContext request) {
        return table.tryTake(quotas, key(request));
    }

    @Nullable
    Rejection tryTakeByPrincipal(RequestContext request) {
        principalSeenOrMissed.set(true);
        return tryTake(dueFrom(request, false).stream().filter(Quota::perKey).toList(), request);
    }

    void giveBack(List<Quota> quotas, RequestContext request) {
        table.giveBack(quotas, key(request));
    }

    void onServedUnidentified() {
        if (principalSeenOrMissed.compareAndSet(false, true)) {
            LOG.warn("quota.key is principal, but a request was served with no check after authentication, so no quota"
                    + " by principal applied to it. Add PrincipalQuotaFilter after the filters that authenticate, or"
                    + " call identify on the Netty exchange or the permit.");
        }
    }

    private static String key(RequestContext request) {
        return requireNonNullElse(request.tenant(), "");
    }
}

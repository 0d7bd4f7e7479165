package dev.loadline.shedding;

import dev.loadline.core.internal.Checks;
import org.jspecify.annotations.Nullable;

/** What quotas count by. Requests that lack the key share one bucket. */
public final class QuotaKey {
    /** The client's address, after trusted proxies. IPv6 counts by /64. */
    public static final QuotaKey ADDRESS = new QuotaKey(null);

    /** The authenticated user. */
    public static final QuotaKey PRINCIPAL = new QuotaKey(null);

    private final @Nullable String header;

    private QuotaKey(@Nullable String header) {
        this.header = header;
    }

    public static QuotaKey header(String name) {
        return new QuotaKey(Checks.token("quota.key's header", name));
    }

    @Nullable
    String of(InboundRequest request, Trust trust) {
        if (header != null) {
            return request.header(header);
        }
        return this == PRINCIPAL ? request.principal() : trust.addressKey(request);
    }
}

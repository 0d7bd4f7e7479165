package dev.loadline.shedding;

import dev.loadline.core.Time;
import dev.loadline.limiter.Fleet;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A checked value of {@code quota.redis}. It may hold a password, so it is never shown. */
record FleetAddress(String text, Function<Time, Fleet> connector) {
    static FleetAddress of(String text) {
        Fleet.Provider provider = ServiceLoader.load(Fleet.Provider.class, Fleet.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "quota.redis needs dev.loadline:loadline-redis on the class path"));
        return new FleetAddress(text, provider.prepare(text));
    }

    static boolean same(@Nullable FleetAddress a, @Nullable FleetAddress b) {
        return a == null ? b == null : (b != null && a.text.equals(b.text));
    }

    @Override
    public String toString() {
        return "(hidden)";
    }
}

package dev.loadline.core.internal;

import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Bounds the names that counts are kept under, since requests can invent any number. The first 100 stay; the rest are "other". */
public final class Labels {
    private static final int MOST = 100;

    private final Set<String> names = ConcurrentHashMap.newKeySet();
    private final AtomicInteger places = new AtomicInteger(MOST);
    private final Consumer<String> onNew;

    public Labels() {
        this(name -> {});
    }

    /** @param onNew hears once of each name that gets a place */
    public Labels(Consumer<String> onNew) {
        this.onNew = onNew;
    }

    public String of(String name) {
        if (!names.contains(name) && places.get() > 0 && places.getAndDecrement() > 0 && names.add(name)) {
            onNew.accept(name);
        }
        return names.contains(name) ? name : "other";
    }

    /** A constant's spelling in meters and the status view. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}

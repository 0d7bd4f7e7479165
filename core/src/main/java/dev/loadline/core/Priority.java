package dev.loadline.core;

import java.util.Locale;

/** How much a request matters to the business, most important first. Overload is shed from the last upward. */
public enum Priority {
    CRITICAL,
    NORMAL,
    LOW,
    BACKGROUND;

    private final String label = name().toLowerCase(Locale.ROOT);

    /** The spelling in headers, settings and meters. */
    public String label() {
        return label;
    }

    public boolean isAbove(Priority other) {
        return compareTo(other) < 0;
    }
}

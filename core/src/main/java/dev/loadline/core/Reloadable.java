package dev.loadline.core;

import java.util.Map;

/** Something whose settings can be replaced while it runs. */
public interface Reloadable {
    /**
     * Checks these settings, laid over those that this was built with, and changes nothing yet. So several parts can take
     * one file either all or not at all.
     *
     * @return what puts them in force, in place of any earlier change
     * @throws IllegalArgumentException naming what is wrong with them
     */
    Runnable prepare(Map<String, String> settings);
}

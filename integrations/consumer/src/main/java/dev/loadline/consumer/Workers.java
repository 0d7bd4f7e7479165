package dev.loadline.consumer;

import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where the work that may take time is done. Each method returns at once, and reports one end, later: null or the failure. */
interface Workers {
    void handle(Job job, Consumer<@Nullable Throwable> end);

    void deadLetter(Job job, Map<String, String> headers, Consumer<@Nullable Throwable> end);
}

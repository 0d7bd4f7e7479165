package dev.loadline.spring;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows a bad setting as Boot's short report, and not at the bottom of a stack trace. */
final class BadSettingsAnalyzer extends AbstractFailureAnalyzer<IllegalArgumentException> {
    @Override
    protected @Nullable FailureAnalysis analyze(Throwable failure, IllegalArgumentException cause) {
        boolean ours = Stream.of(cause.getStackTrace())
                .limit(1)
                .anyMatch(frame -> frame.getClassName().startsWith("dev.loadline."));
        return ours
                ? new FailureAnalysis(
                        cause.getMessage(),
                        "Correct it. In Spring's properties, each key begins with 'loadline.'.",
                        cause)
                : null;
    }
}

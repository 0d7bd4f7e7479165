package dev.loadline.testkit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Programs that some tests need, and that {@code ./loadline test --install} gets. */
public final class Programs {
    private Programs() {}

    /** The first of these names on the PATH. Without one the test is skipped, or after an installation fails. */
    public static String find(String... names) {
        Optional<Path> found = Stream.of(names)
                .flatMap(name -> Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                        .map(folder -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst();
        String missing = names[0] + " is not installed; run ./loadline test --install";
        Assumptions.assumeTrue(found.isPresent() || Boolean.getBoolean("loadline.servers.required"), missing);
        return found.orElseThrow(() -> new IllegalStateException(missing)).toString();
    }
}

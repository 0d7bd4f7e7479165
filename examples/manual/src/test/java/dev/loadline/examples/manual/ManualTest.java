package dev.loadline.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.retry.CallerBuilder;
import dev.loadline.shedding.GateBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
    private static final Path ROOT = Path.of("../..");

    private static List<Path> files(String folder, String pattern) throws IOException {
        try (Stream<Path> all = Files.walk(ROOT.resolve(folder))) {
            return all.filter(file ->
                            file.toString().matches(pattern) && !file.toString().contains("target"))
                    .toList();
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<String> matches(String pattern, String text) {
        return Pattern.compile(pattern, Pattern.DOTALL).matcher(text).results().map(found -> found.group(1));
    }

    private static Stream<String> blocks(String languages) throws IOException {
        return Stream.concat(Stream.of(ROOT.resolve("README.md")), files("docs", ".*\\.md").stream())
                .flatMap(page -> matches("```(?:" + languages + ")\\R(.*?)```", read(page)));
    }

    private static String squeezed(String text) {
        return text.replaceAll("\\s", "");
    }

    @Test
    void everySnippetComesFromAnExample() throws IOException {
        String examples = files("examples", ".*\\.(java|yaml|xml)").stream()
                .map(file -> squeezed(read(file)))
                .collect(Collectors.joining());
        assertThat(blocks("java|yaml|xml").filter(block -> !block.contains("<dependency>")))
                .hasSizeGreaterThan(10)
                .allMatch(block -> examples.contains(squeezed(block)));
    }

    @Test
    void noExampleNeedsAnInternalType() throws IOException {
        assertThat(files("examples", ".*/main/.*\\.java"))
                .isNotEmpty()
                .noneMatch(file -> read(file).contains(".internal."));
    }

    @Test
    void everyKeyIsInTheManual() {
        assertThat(read(ROOT.resolve("docs/settings.md"))).contains(GateBuilder.keys());
        assertThat(read(ROOT.resolve("docs/clients.md"))).contains(CallerBuilder.keys());
    }

    @Test
    void theBomListsEveryArtifactAndEachHasAModuleName() {
        List<String> published = matches("<module>(.*?)</module>", read(ROOT.resolve("pom.xml")))
                .filter(module -> !module.equals("bom"))
                .map(module -> read(ROOT.resolve(module).resolve("pom.xml")))
                .filter(pom -> !pom.contains("<unpublished>true"))
                .toList();
        assertThat(published).hasSizeGreaterThan(10).allMatch(pom -> pom.contains("<module.name>dev.loadline."));
        assertThat(matches("<dependency>.*?<artifactId>(.*?)<", read(ROOT.resolve("bom/pom.xml"))))
                .containsExactlyInAnyOrderElementsOf(published.stream()
                        .flatMap(pom -> matches("</parent>\\s*<artifactId>(.*?)<", pom))
                        .toList());
    }
}

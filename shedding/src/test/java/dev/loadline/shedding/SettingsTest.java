package dev.loadline.shedding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.loadline.core.Priority;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest extends GateFixture {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "limit.fixd=3                  | limit.fixd=3: unknown key; did you mean limit.fixed?",
                "routes.a.priorty=low          | did you mean routes.a.priority?",
                "loadline.mode=off | did you mean mode?",
                "mode=obsreve                   | did you mean observe?",
                "limit.fixed=0                 | limit.fixed must be at least 1",
                "queue.size=many               | queue.size=many: expected a whole number",
                "deadline.default=soon         | expected a duration",
                "quota.total=50                | expected a rate",
                "quota.per-key=5/s             | needs trust.proxies",
                "trust.proxies=10.0.0.0/40     | 10.0.0.0/40",
                "trust.callers=gateway.invalid | gateway.invalid",
                "routes.a.priority=low         | routes.a.path is missing",
                "routes.a.path=orders          | must start with '/'",
                "routes.a.path=/orders/{id}    | can never match",
                "routes.a.path=/x&routes.b.path=/x/ | both claim /x",
                "limit.min=9&limit.max=3       | limit.min=9 must not be above limit.max=3",
                "limit.fixed=9&limit.max=3     | excludes limit.min and limit.max",
                "routes.a.path=/x # page       | a comment needs a line of its own",
                "routes.a.methods=GET POST     | between commas",
                "reject.status=500             | must be 503 or 429"
            })
    void aBadSettingStopsStartUpAndNamesTheCause(String settings, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> start(settings.split("&")))
                .withMessageContaining(message);
    }

    @Test
    void aFileMayBeSavedOnWindowsAndTypedLoosely(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("loadline.properties");
        Files.writeString(
                file,
                "\uFEFFroutes.pay.path = /pay , /caf\u00e9, \r\n\r\n# why\r\nroutes.pay.priority: CRITICAL  \r\n");
        gate = builder().settings(file).build();
        assertThat(classify(get("/caf\u00e9")).priority()).isEqualTo(Priority.CRITICAL);
    }

    @Test
    void defaultsMayBeSpelledOutAndValuesMayEndInAComma() {
        start("mode=enforce,", "limit.max=none", "routes.pay.path=/cafe\u0301", "routes.pay.methods=Any");
        assertThat(classify(get("/caf\u00e9")).route()).isEqualTo("pay");
    }

    @Test
    void pastedInvisibleCharactersChangeNothing() {
        start("routes.pay.path=/pay\u00a0,\u00a0/till\u200b", "routes.pay.priority\u00a0=critical\u00a0");
        assertThat(classify(get("/pay")).priority()).isEqualTo(Priority.CRITICAL);
        assertThat(classify(get("/till")).priority()).isEqualTo(Priority.CRITICAL);
    }

    @Test
    void aBrokenEscapeNamesTheFileAndTheFix(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("loadline.properties"), "routes.a.path=\\users");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder().settings(file))
                .withMessageContainingAll("loadline.properties", "backslash");
    }
}

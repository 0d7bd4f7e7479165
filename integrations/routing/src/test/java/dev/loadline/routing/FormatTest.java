package dev.loadline.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class FormatTest {
    static byte[] stored(String name) throws IOException {
        return Files.readAllBytes(Path.of("src/test/resources/format-1", name));
    }

    static byte[] ofALaterFormat() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(new byte[] {0, 0, 0, 2});
        }
        return bytes.toByteArray();
    }

    @Test
    void opensAStoredTable() throws IOException {
        Table table = Format.readTable(stored("table.gz"));
        assertThat(table.version).isEqualTo(7);
        assertThat(table.exclusive).isFalse();
        assertThat(table.servers).containsExactly(new Server("a:1", 11), new Server("b:2", 12));
        assertThat(IntStream.range(0, table.size())
                        .mapToObj(slice -> table.first(slice) / (1L << 61)
                                + Arrays.toString(table.owners(slice))
                                + table.since(slice)))
                .containsExactly("0[0]1", "1[1, 0]7", "2[1]3");
        assertThat(Format.readTable(Format.write(table)))
                .usingRecursiveComparison()
                .isEqualTo(table);
    }

    @Test
    void opensAStoredReportAndProgress() throws IOException {
        Report report = new Report("a:1", true, false, 7, new Usage(1000, 5, Map.of(2, 40L)));
        Progress progress = new Progress(6, Map.of("a:1", 1.5));
        assertThat(List.of(stored("report.gz"), Format.write(report)))
                .extracting(Format::readReport)
                .containsOnly(report);
        assertThat(List.of(stored("progress.gz"), Format.write(progress)))
                .extracting(Format::readProgress)
                .containsOnly(progress);
    }

    @Test
    void theHashIsPartOfTheFormat() {
        assertThat(Stream.of("", "customer-1", "é€").map(Keys::hash))
                .containsExactly(8640173135264257171L, 6268049337654470381L, 8613023755272152783L);
    }

    @Test
    void whatCannotBeReadIsNamed() {
        assertThatThrownBy(() -> Format.readTable(ofALaterFormat())).hasMessageContaining("format 2");
        assertThatThrownBy(() -> Format.readTable("127.0.0.1".getBytes(UTF_8))).hasMessageContaining("not Loadline's");
    }

    @Test
    void everyHashFindsItsSlice() {
        Table table = new Traffic(1.2).run(10, 1, 0).table();
        for (int slice = 0; slice < table.size(); slice++) {
            assertThat(LongStream.of(table.first(slice), table.last(slice)).mapToInt(table::sliceOf))
                    .containsOnly(slice);
        }
    }
}

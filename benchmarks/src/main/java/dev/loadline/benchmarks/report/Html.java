package dev.loadline.benchmarks.report;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Collectors;

/** The page around tables and charts. It loads nothing and runs no script. */
public final class Html {
    private static final String STYLE = """
            body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 1080px; margin: 2em auto; padding: 0 1em }
            h1 { margin-bottom: .2em } h2 { margin: 1.4em 0 .3em; font-size: 1.15em }
            table { border-collapse: collapse; font-variant-numeric: tabular-nums }
            td, th { padding: .15em 0 .15em 2.5em; text-align: right } td { border-top: 1px solid #e3e7ed }
            td:first-child, th:first-child { padding-left: 0; text-align: left } th { padding-top: .8em }
            .charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 1.5em }
            figure { margin: 0 } figcaption { font-weight: 600 } svg { width: 100%; font-size: 11px; fill: #566070 }
            .legend { font-size: 13px; color: #566070 } .legend span { display: inline-block } .legend i { display: inline-block; width: .8em; height: .8em; margin: 0 .35em 0 .9em }
            """;

    private Html() {}

    /** The body is markup; the title is text. */
    public static String page(String title, String body) {
        return "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>"
                + escape(title) + "</title>\n<style>\n" + STYLE + "</style>\n<h1>" + escape(title) + "</h1>\n" + body
                + "\n</html>\n";
    }

    public static String section(String heading, List<Chart> charts) {
        return "<h2>" + escape(heading) + "</h2><div class=\"charts\">"
                + charts.stream().map(Chart::toHtml).collect(Collectors.joining("\n")) + "</div>\n";
    }

    /** Finds out before a run, and not after it, whether a report can be written. */
    public static void checkWritable(Path file) throws IOException {
        Files.createDirectories(requireNonNullElse(file.toAbsolutePath().getParent(), file));
        Files.write(file, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    public static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }
}

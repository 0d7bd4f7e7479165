package dev.loadline.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Rows of text, of which the first is the heading. The first column is labels; the others are figures. */
public record Table(List<List<String>> rows) {
    /** Rounded down, so that 100% means all. */
    public static String percent(double share) {
        return String.format(Locale.ROOT, "%.2f%%", Math.floor(share * 1e4) / 100);
    }

    public static String millis(double millis) {
        return Double.isNaN(millis) ? "-" : String.format(Locale.ROOT, millis < 10 ? "%.1f ms" : "%.0f ms", millis);
    }

    public String toMarkdown() {
        List<String> lines = new ArrayList<>(rows.stream()
                .map(row -> "| " + String.join(" | ", row) + " |\n")
                .toList());
        lines.add(1, "|---".repeat(rows.get(0).size()) + "|\n");
        return String.join("", lines);
    }

    public String toText() {
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            for (int column = 0; column < row.size(); column++) {
                text.append(String.format(
                        column == 0 ? "%-" + width(0) + "s" : "%" + (width(column) + 3) + "s", row.get(column)));
            }
            text.append('\n');
        }
        return text.toString();
    }

    public String toHtml() {
        StringBuilder html = new StringBuilder("<table>");
        for (int i = 0; i < rows.size(); i++) {
            List<String> row = rows.get(i);
            String tag = i == 0 || row.size() == 1 ? "th" : "td";
            html.append("<tr>");
            row.forEach(cell -> html.append("<" + tag + ">" + Html.escape(cell.strip()) + "</" + tag + ">"));
            html.append("</tr>\n");
        }
        return html + "</table>";
    }

    private int width(int column) {
        return rows.stream()
                .filter(row -> row.size() > column)
                .mapToInt(row -> row.get(column).length())
                .max()
                .orElse(1);
    }
}

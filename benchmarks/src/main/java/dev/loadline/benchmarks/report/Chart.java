package dev.loadline.benchmarks.report;

import dev.loadline.benchmarks.load.Plan;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Values over the time of a plan, as inline SVG. Chart libraries measure text with the system's fonts, which a machine
 * with only a headless JDK does not have.
 */
public final class Chart {
    private static final int WIDTH = 520;
    private static final int HEIGHT = 230;
    private static final int LEFT = 44;
    private static final int RIGHT = WIDTH - 12;
    private static final int TOP = 20;
    private static final int LABEL_WIDTH = 46;
    private static final int BOTTOM = HEIGHT - 22;

    private final String title;
    private final Plan plan;
    private final double top;
    private final boolean logarithmic;
    private final StringBuilder shapes = new StringBuilder();
    private final StringBuilder legend = new StringBuilder();
    private List<Double> stack = List.of();

    private Chart(String title, Plan plan, double top, boolean logarithmic) {
        this.title = title;
        this.plan = plan;
        this.top = top;
        this.logarithmic = logarithmic;
    }

    /** The axis runs from zero to a round number at or above {@code highest}. */
    public static Chart linear(String title, Plan plan, double highest) {
        double unit = Math.pow(10, Math.floor(Math.log10(Math.max(5, highest) / 5)));
        return new Chart(title, plan, 5 * unit * Math.ceil(Math.max(5, highest) / (5 * unit)), false);
    }

    /** The axis runs from one to a power of ten at or above {@code highest}. */
    public static Chart logarithmic(String title, Plan plan, double highest) {
        return new Chart(title, plan, Math.pow(10, Math.ceil(Math.log10(Math.max(10, highest)))), true);
    }

    /** Adds an area on top of the earlier ones. Like all values here, these are spread evenly over the plan's time. */
    public Chart stacked(String name, String colour, List<Double> values) {
        List<Double> below = stack.isEmpty() ? Collections.nCopies(values.size(), 0.0) : stack;
        stack = IntStream.range(0, values.size())
                .mapToObj(i -> below.get(i) + values.get(i))
                .toList();
        StringJoiner points = new StringJoiner(" ");
        IntStream.range(0, values.size()).forEach(i -> points.add(point(stack, i)));
        IntStream.range(0, values.size()).forEach(i -> points.add(point(below, values.size() - 1 - i)));
        shapes.append("<polygon fill=\"" + colour + "\" points=\"" + points + "\"/>");
        return named(name, colour);
    }

    /** Adds a line, with gaps where values are NaN. */
    public Chart line(String name, String colour, List<Double> values) {
        StringBuilder path = new StringBuilder();
        for (int i = 0; i < values.size(); i++) {
            if (!values.get(i).isNaN()) {
                path.append(i == 0 || values.get(i - 1).isNaN() ? "M" + point(values, i) : "")
                        .append("L" + point(values, i));
            }
        }
        shapes.append(
                "<path fill=\"none\" stroke-width=\"1.8\" stroke-linecap=\"round\" stroke-linejoin=\"round\" stroke=\""
                        + colour + "\" d=\"" + path + "\"/>");
        return named(name, colour);
    }

    String toHtml() {
        return "<figure><figcaption>" + Html.escape(title) + "</figcaption><svg role=\"img\" aria-label=\""
                + Html.escape(title) + "\" viewBox=\"0 0 " + WIDTH + " " + HEIGHT + "\">" + phases() + axis() + shapes
                + "</svg><div class=\"legend\">" + legend + "</div></figure>";
    }

    private Chart named(String name, String colour) {
        legend.append("<span><i style=\"background:" + colour + "\"></i>" + Html.escape(name) + "</span>");
        return this;
    }

    private String phases() {
        StringBuilder svg = new StringBuilder();
        double labelledAt = Double.NEGATIVE_INFINITY;
        for (int phase = 0; phase <= plan.phases().size(); phase++) {
            boolean labelled = x(phase) - labelledAt > LABEL_WIDTH;
            if (labelled) {
                labelledAt = x(phase);
                svg.append(
                        text(x(phase), HEIGHT - 6, "middle", plan.start(phase).toSeconds() + " s"));
            }
            if (phase < plan.phases().size()) {
                svg.append(String.format(
                        Locale.ROOT,
                        "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>",
                        x(phase),
                        TOP,
                        x(phase + 1) - x(phase),
                        BOTTOM - TOP,
                        phase % 2 == 0 ? "#f8fafc" : "#fdf1ec"));
                if (labelled) {
                    svg.append(text(
                            x(phase) + 3,
                            TOP - 6,
                            "start",
                            plan.phases().get(phase).name()));
                }
            }
        }
        return svg.toString();
    }

    private String axis() {
        StringBuilder svg = new StringBuilder();
        int steps = logarithmic ? (int) Math.round(Math.log10(top)) : 5;
        for (int step = 0; step <= steps; step++) {
            double value = logarithmic ? Math.pow(10, step) : top * step / steps;
            svg.append(
                    String.format(Locale.ROOT, "<path stroke=\"#dde2e9\" d=\"M%d %.1fH%d\"/>", LEFT, y(value), RIGHT));
            svg.append(text(LEFT - 6, y(value) + 4, "end", Long.toString(Math.round(value))));
        }
        return svg.toString();
    }

    private static String text(double x, double y, String anchor, String text) {
        return String.format(
                Locale.ROOT,
                "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>",
                x,
                y,
                anchor,
                Html.escape(text));
    }

    private String point(List<Double> values, int index) {
        return String.format(
                Locale.ROOT, "%.1f,%.1f", LEFT + (RIGHT - LEFT) * (index + 0.5) / values.size(), y(values.get(index)));
    }

    private double x(int phase) {
        return LEFT
                + (RIGHT - LEFT)
                        * (double) plan.start(phase).toMillis()
                        / (double) plan.length().toMillis();
    }

    private double y(double value) {
        double share = logarithmic ? Math.log(Math.max(1, value)) / Math.log(top) : value / top;
        return BOTTOM - (BOTTOM - TOP) * Math.min(1, share);
    }
}

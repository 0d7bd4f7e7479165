package dev.loadline.core.internal;

import dev.loadline.core.Rate;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads text settings into typed setters. Each module declares its keys; the syntax of values and the wording of
 * errors live here.
 */
public final class Settings {
    private static final String NAME = "NAME";
    private static final Pattern SECRET = Pattern.compile("(?i)redis|passw|://.*@");

    private final Map<String, BiConsumer<String, String>> keys = new LinkedHashMap<>();
    private Set<String> foreign = Set.of();

    /** Passes over the keys that begin with these words. They are another part's to check, so that both can share a file. */
    public Settings ignoring(String... firstWords) {
        foreign = Set.of(firstWords);
        return this;
    }

    /** Declares a key. The setter refuses a value by throwing {@link IllegalArgumentException}. */
    public Settings key(String key, Consumer<String> setter) {
        return namedKey(key, (name, value) -> setter.accept(value));
    }

    /** Declares a key such as {@code routes.NAME.path}. The setter gets the name and the value. */
    public Settings namedKey(String key, BiConsumer<String, String> setter) {
        return verbatimKey(
                key, (name, value) -> setter.accept(name, visible(value).replaceFirst("[\\s,]+$", "")));
    }

    /** Like {@link #namedKey}, for free text, where spaces and commas at the end count. */
    public Settings verbatimKey(String key, BiConsumer<String, String> setter) {
        keys.put(key, setter);
        return this;
    }

    /** The declared keys. {@code NAME} stands for any name. */
    public Set<String> keys() {
        return Set.copyOf(keys.keySet());
    }

    /** Sets every value, or throws an {@link IllegalArgumentException} that lists everything wrong with them. */
    public void apply(Map<String, String> values) {
        List<String> problems = new ArrayList<>();
        new TreeMap<>(values).forEach((key, value) -> {
            try {
                apply(visible(key), value);
            } catch (IllegalArgumentException e) {
                problems.add(visible(key) + "=" + shown(key, value) + ": " + e.getMessage()
                        + (value.contains(" #") ? " (a comment needs a line of its own)" : ""));
            }
        });
        if (!problems.isEmpty()) {
            throw new IllegalArgumentException("Bad Loadline settings:\n  " + String.join("\n  ", problems));
        }
    }

    /** Text pasted from a web page brings spaces that do not break, or have no width. */
    private static String visible(String text) {
        return text.replaceAll("\\h", " ")
                .replaceAll("[\\u200B\\u2060\\uFEFF]", "")
                .strip();
    }

    /** An address may hold a password, whichever key it was typed under. */
    private static String shown(String key, String value) {
        return SECRET.matcher(key + "=" + value).find() ? "(hidden)" : value.strip();
    }

    private void apply(String key, String value) {
        int firstDot = key.indexOf('.');
        if (foreign.contains(firstDot < 0 ? key : key.substring(0, firstDot))) {
            return;
        }
        int lastDot = key.lastIndexOf('.');
        String name = firstDot < lastDot ? key.substring(firstDot + 1, lastDot) : NAME;
        Map<String, BiConsumer<String, String>> spelled = new LinkedHashMap<>();
        keys.forEach((declared, setter) -> spelled.put(declared.replace(NAME, name), setter));
        BiConsumer<String, String> setter = spelled.get(key);

        if (setter == null) {
            throw new IllegalArgumentException("unknown key" + suggestion(key, spelled.keySet()));
        }
        setter.accept(name, value);
    }

    /** Loads a UTF-8 properties file. */
    public static Map<String, String> read(Path file) {
        Properties properties = new Properties();
        try {
            // Properties would take a byte-order mark for part of the first key.
            properties.load(new StringReader(Files.readString(file).replace("\uFEFF", "")));
        } catch (IOException e) {
            String why = e instanceof NoSuchFileException
                    ? "there is no such file"
                    : e instanceof CharacterCodingException ? "save it as UTF-8" : e.toString();
            throw new UncheckedIOException("Cannot read " + file + ": " + why, e);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("Cannot read " + file + ": write each backslash twice", e);
        }
        return toMap(properties);
    }

    /** The properties with their defaults. Values that were put as numbers or the like count too. */
    public static Map<String, String> toMap(Properties properties) {
        Map<String, String> values = new HashMap<>();
        properties.stringPropertyNames().forEach(key -> values.put(key, properties.getProperty(key)));
        properties.forEach((key, value) -> values.put(key.toString(), value.toString()));
        return values;
    }

    public static int integer(String value) {
        try {
            return Integer.parseInt(value);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("expected a whole number, at most " + Integer.MAX_VALUE, e);
        }
    }

    public static boolean bool(String value) {
        return Boolean.parseBoolean(oneOf(value, List.of("true", "false")));
    }

    public static Duration duration(String value) {
        return Durations.parse(value)
                .orElseThrow(() -> new IllegalArgumentException("expected a duration such as 250ms, 2s or 1m"));
    }

    public static Rate rate(String value) {
        return Rate.parse(value)
                .orElseThrow(() -> new IllegalArgumentException("expected a rate such as 50/s, 1000/1m or 1/2500ms"));
    }

    public static <E extends Enum<E>> E constant(Class<E> type, String value) {
        return constantNamed(type, value)
                .orElseThrow(() -> notOneOf(
                        value,
                        Stream.of(type.getEnumConstants())
                                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                                .toList()));
    }

    /** The items between commas, of which there must be at least one. */
    public static String[] list(String value) {
        String[] items = Stream.of(value.split(","))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toArray(String[]::new);
        if (items.length == 0) {
            throw new IllegalArgumentException("expected one or more values, separated by commas");
        }
        return items;
    }

    /** Like {@link #list}, but {@code none} or {@code nobody} gives no items. */
    public static String[] listOrNone(String value) {
        String[] items = list(value);
        return items.length == 1 && items[0].matches("(?i)none|nobody") ? new String[0] : items;
    }

    /** The choice that the value spells, in any letter case. */
    public static String oneOf(String value, List<String> choices) {
        return choices.stream().filter(value::equalsIgnoreCase).findFirst().orElseThrow(() -> notOneOf(value, choices));
    }

    public static <E extends Enum<E>> Optional<E> constantNamed(Class<E> type, String value) {
        String name = value.strip();
        for (E constant : type.getEnumConstants()) {
            if (constant.name().equalsIgnoreCase(name)) {
                return Optional.of(constant);
            }
        }
        return Optional.empty();
    }

    private static IllegalArgumentException notOneOf(String value, List<String> choices) {
        return new IllegalArgumentException(
                "expected one of " + String.join(", ", choices) + suggestion(value, choices));
    }

    /** Names the nearest valid spelling, unless a single word is too far from all of them to be a slip. */
    private static String suggestion(String typed, Collection<String> valid) {
        String nearest = Collections.min(
                valid,
                Comparator.comparingInt(
                        candidate -> typed.endsWith("." + candidate) ? 0 : editDistance(typed, candidate)));
        boolean plausible = typed.contains(".") || editDistance(typed, nearest) <= Math.max(2, typed.length() / 2);
        return plausible ? "; did you mean " + nearest + "?" : "";
    }

    /** Levenshtein distance, ignoring letter case. */
    private static int editDistance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 0; i < a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < b.length(); j++) {
                int replaced = diagonal + (a.regionMatches(true, i, b, j, 1) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[b.length()];
    }
}

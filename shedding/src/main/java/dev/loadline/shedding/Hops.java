package dev.loadline.shedding;

import org.jspecify.annotations.Nullable;

/**
 * The addresses in a forwarding header, nearest first. It reads from the right, because that end was written by our own
 * proxy; nothing a client put on the left, such as an open quote, can change how it is read.
 */
final class Hops {
    private final String header;
    private final boolean rfc7239;
    private int end;

    Hops(String name, String header) {
        this.header = header;
        this.rfc7239 = name.equalsIgnoreCase("Forwarded");
        this.end = header.length();
    }

    boolean hasNext() {
        while (end > 0 && (header.charAt(end - 1) == ',' || Character.isWhitespace(header.charAt(end - 1)))) {
            end--;
        }
        return end > 0;
    }

    /** Null for a hop that is unknown, hidden or malformed. */
    byte @Nullable [] next() {
        int start = partStart(header, end, ',');
        String element = header.substring(start, end).strip();
        end = start;
        return Addresses.parse(rfc7239 ? forParameter(element) : element);
    }

    private static String forParameter(String element) {
        for (int end = element.length(); end > 0; ) {
            int start = partStart(element, end, ';');
            String pair = element.substring(start, end).strip();
            if (pair.regionMatches(true, 0, "for=", 0, 4)) {
                return pair.substring(4).replace("\"", "");
            }
            end = start - 1;
        }
        return "";
    }

    /** Where the part that ends at {@code end} begins: after the nearest separator that is not in quotes. */
    private static int partStart(String text, int end, char separator) {
        boolean quoted = false;
        for (int i = end - 1; i >= 0; i--) {
            char c = text.charAt(i);
            if (c == '"' && !(quoted && i > 0 && text.charAt(i - 1) == '\\')) {
                quoted = !quoted;
            } else if (c == separator && !quoted) {
                return i + 1;
            }
        }
        return 0;
    }
}

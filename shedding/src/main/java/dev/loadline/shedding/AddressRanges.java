package dev.loadline.shedding;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Addresses and CIDR ranges. */
final class AddressRanges {
    private static final Pattern FORM =
            Pattern.compile("([\\d.]+|[\\p{XDigit}:.]*:[\\p{XDigit}.]*:[\\p{XDigit}.]*)(?:/(\\d{1,3}))?");
    private static final Comparator<byte[]> ORDER =
            Comparator.<byte[]>comparingInt(address -> address.length).thenComparing(Arrays::compareUnsigned);

    static final AddressRanges NONE = new AddressRanges("");

    /** From each range's first address to its last. None overlap. */
    private final NavigableMap<byte[], byte[]> lastByFirst = new TreeMap<>(ORDER);

    AddressRanges(String setting, String... ranges) {
        for (String text : ranges) {
            Matcher form = FORM.matcher(text);
            byte[] network = form.matches() ? Addresses.parse(form.group(1)) : null;
            int bits =
                    network == null ? 0 : form.group(2) == null ? 8 * network.length : Integer.parseInt(form.group(2));
            if (network == null || bits > 8 * network.length) {
                throw new IllegalArgumentException(
                        setting + " takes IP addresses or ranges such as 10.0.0.0/8 or fd00::/8, got '" + text + "'");
            }
            add(network, bits);
        }
    }

    /** Two CIDR ranges are either apart, or one holds the other. */
    private void add(byte[] network, int bits) {
        byte[] first = network.clone();
        byte[] last = network.clone();
        for (int i = 0; i < network.length; i++) {
            int hostBits = 0xff >> Math.min(8, Math.max(0, bits - 8 * i));
            first[i] &= (byte) ~hostBits;
            last[i] |= (byte) hostBits;
        }
        if (!covers(first, last)) {
            lastByFirst.subMap(first, true, last, true).clear();
            lastByFirst.put(first, last);
        }
    }

    boolean isEmpty() {
        return lastByFirst.isEmpty();
    }

    boolean contains(byte[] address) {
        return covers(address, address);
    }

    private boolean covers(byte[] first, byte[] last) {
        Map.Entry<byte[], byte[]> range = lastByFirst.floorEntry(first);
        return range != null && ORDER.compare(last, range.getValue()) <= 0;
    }
}

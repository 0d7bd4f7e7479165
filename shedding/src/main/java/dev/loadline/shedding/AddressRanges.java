package dev.loadline.shedding;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One address, or a CIDR range. */
final class AddressRange {
    private static final Pattern FORM =
            Pattern.compile("([\\d.]+|[\\p{XDigit}:.]*:[\\p{XDigit}.]*:[\\p{XDigit}.]*)(?:/(\\d{1,3}))?");

    private final byte[] network;
    private final int bits;

    private AddressRange(byte[] network, int bits) {
        this.network = network;
        this.bits = bits;
    }

    static AddressRange parse(String setting, String text) {
        Matcher form = FORM.matcher(text);
        byte[] network = form.matches() ? Addresses.parse(form.group(1)) : null;
        if (network != null) {
            int bits = form.group(2) == null ? 8 * network.length : Integer.parseInt(form.group(2));
            if (bits <= 8 * network.length) {
                return new AddressRange(network, bits);
            }
        }
        throw new IllegalArgumentException(
                setting + " takes IP addresses or ranges such as 10.0.0.0/8 or fd00::/8, got '" + text + "'");
    }

    boolean contains(byte[] address) {
        int whole = bits / 8;
        return address.length == network.length
                && Arrays.equals(address, 0, whole, network, 0, whole)
                && (bits % 8 == 0 || ((address[whole] ^ network[whole]) & 0xff) >> (8 - bits % 8) == 0);
    }
}

package dev.loadline.shedding;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads IP addresses from text that anyone may have written. It never asks DNS. */
final class Addresses {
    private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern V4 = Pattern.compile("(" + OCTET + "(?:\\." + OCTET + "){3})(?::[\\w.-]{1,64})?");
    private static final Pattern V6 =
            Pattern.compile("\\[?(\\p{XDigit}{0,4}:[\\p{XDigit}:.]{1,45})(?:%[\\w.-]{1,64})?(?:](?::[\\w.-]{1,64})?)?");

    private Addresses() {}

    /** The address's 4 or 16 bytes, ignoring any port, brackets and zone; null if it is no address. */
    static byte @Nullable [] parse(String text) {
        Matcher v4 = V4.matcher(text);
        Matcher v6 = V6.matcher(text);
        // The JDK takes dotted quads and bracketed text as literals, and anything else as a name to look up.
        String literal = v4.matches() ? v4.group(1) : v6.matches() ? "[" + v6.group(1) + "]" : null;
        try {
            return literal == null ? null : InetAddress.getByName(literal).getAddress();
        } catch (UnknownHostException e) {
            return null;
        }
    }

    /** An IPv6 customer has a whole /64 to pick addresses from, so that is what counts as one client. */
    static String key(byte[] address) {
        if (address.length == 4) {
            return (address[0] & 0xff) + "." + (address[1] & 0xff) + "." + (address[2] & 0xff) + "."
                    + (address[3] & 0xff);
        }
        ByteBuffer groups = ByteBuffer.wrap(address);
        StringJoiner key = new StringJoiner(":", "", "::/64");
        for (int i = 0; i < 4; i++) {
            key.add(Integer.toHexString(groups.getChar()));
        }
        return key.toString();
    }
}

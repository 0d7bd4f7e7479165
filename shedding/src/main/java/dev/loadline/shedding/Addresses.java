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
    private static final Pattern PORT = Pattern.compile(":[\\w.-]{1,64}");
    private static final Pattern V6 =
            Pattern.compile("\\[?(\\p{XDigit}{0,4}:[\\p{XDigit}:.]{1,45})(?:%[\\w.-]{1,64})?(?:](?::[\\w.-]{1,64})?)?");

    private Addresses() {}

    /** The address's 4 or 16 bytes, ignoring any port, brackets and zone; null if it is no address. */
    static byte @Nullable [] parse(String text) {
        int colon = text.indexOf(':');
        byte[] v4 = dottedQuad(text, colon < 0 ? text.length() : colon);
        if (v4 != null) {
            return colon < 0 || PORT.matcher(text.substring(colon)).matches() ? v4 : null;
        }
        Matcher v6 = V6.matcher(text);
        try {
            // The JDK takes bracketed text as a literal, and never as a name to look up.
            return v6.matches() ? InetAddress.getByName("[" + v6.group(1) + "]").getAddress() : null;
        } catch (UnknownHostException e) {
            return null;
        }
    }

    /** By hand, since a request can need several, and a pattern with the JDK's parser costs many times a whole admission. */
    private static byte @Nullable [] dottedQuad(String text, int end) {
        byte[] address = new byte[4];
        int part = 0;
        int value = -1;
        for (int i = 0; i <= end; i++) {
            char c = i < end ? text.charAt(i) : '.';
            // A leading zero is refused, because some read it as octal.
            if (c >= '0' && c <= '9' && value != 0 && value <= 25) {
                value = Math.max(value, 0) * 10 + c - '0';
            } else if (c == '.' && value >= 0 && value <= 255 && part < 4) {
                address[part++] = (byte) value;
                value = -1;
            } else {
                return null;
            }
        }
        return part == 4 ? address : null;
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

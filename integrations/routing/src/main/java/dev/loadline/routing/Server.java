package dev.loadline.routing;

import dev.loadline.core.internal.Checks;
import java.util.regex.Pattern;

/** One life of a server. When it joins again at the same address, it has a higher incarnation. */
record Server(String address, long incarnation) {
    private static final Pattern ADDRESS = Pattern.compile("([\\w.-]{1,253}|\\[[\\p{XDigit}:.]{2,45}]):\\d{1,5}");

    static String checked(String address) {
        Checks.require(
                ADDRESS.matcher(address).matches(), "a server's address must be host:port, got '" + address + "'");
        return address;
    }
}

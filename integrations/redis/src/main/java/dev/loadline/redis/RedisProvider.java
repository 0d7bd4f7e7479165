package dev.loadline.redis;

import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.Time;
import dev.loadline.core.internal.Checks;
import dev.loadline.limiter.Fleet;
import io.lettuce.core.RedisURI;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code quota.redis}. It is public only for {@link ServiceLoader}. */
public final class RedisProvider implements Fleet.Provider {
    /** Stricter than Lettuce, which would take part of a badly escaped password for the host, and log that. */
    private static final Pattern FORM = Pattern.compile(
            "(?<uri>rediss?://(?:(?:[\\w.~!$&'()*+,;=:-]|%\\p{XDigit}{2})*+@)?(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/\\d{0,4})?)"
                    + "(?:\\?fleet=(?<fleet>[\\w.-]{1,64}))?");

    private static final String EXPECTED = "quota.redis must look like redis://host:6379 or, with TLS,"
            + " rediss://user:password@host:6379/0?fleet=shop; percent-encode a password's special characters";

    public RedisProvider() {}

    record Address(RedisURI uri, String fleet) {}

    @Override
    public Function<Time, Fleet> prepare(String address) {
        Address parsed = parse(address);
        return time -> new RedisFleet(parsed.uri(), parsed.fleet(), time);
    }

    @SuppressWarnings("UnusedException") // The cause would quote the address.
    static Address parse(String address) {
        Matcher form = FORM.matcher(address.strip());
        Checks.require(form.matches(), EXPECTED);
        RedisURI uri;
        try {
            // java.net.URI cannot take apart a host with an underscore, as Docker Compose's have.
            uri = RedisURI.builder(RedisURI.create(form.group("uri")))
                    .withHost(form.group("host"))
                    .withPort(Integer.parseInt(requireNonNullElse(form.group("port"), "6379")))
                    .build();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(EXPECTED);
        }
        return new Address(uri, requireNonNullElse(form.group("fleet"), "default"));
    }
}

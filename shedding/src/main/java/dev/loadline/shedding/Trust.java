package dev.loadline.shedding;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who a request really comes from, and whether they may be believed. */
record Trust(AddressRanges proxies, String header, AddressRanges callers) {
    private static final List<String> FORWARDING_HEADERS = List.of("X-Forwarded-For", "Forwarded", "X-Real-IP");

    /**
     * @param address the client's; or, if the trail ends in something unreadable, that of the last trusted proxy
     * @param direct the request is that address's own, and not one it passes on for somebody else
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Client(byte[] address, boolean direct) {}

    boolean isFromProxy(InboundRequest request) {
        byte[] peer = peer(request);
        return peer != null && proxies.contains(peer);
    }

    boolean isFromCaller(InboundRequest request) {
        Client client = callers.isEmpty() ? null : client(request);
        return client != null && client.direct() && callers.contains(client.address());
    }

    @Nullable
    String addressKey(InboundRequest request) {
        Client client = client(request);
        return client == null ? null : Addresses.key(client.address());
    }

    private @Nullable Client client(InboundRequest request) {
        byte[] address = peer(request);
        if (address == null) {
            return null;
        }
        String trail = request.forwardingHeader(header);
        if (trail == null) {
            return new Client(
                    address, FORWARDING_HEADERS.stream().allMatch(name -> request.forwardingHeader(name) == null));
        }
        Hops hops = new Hops(header, trail);
        while (proxies.contains(address) && hops.hasNext()) {
            byte[] next = hops.next();
            if (next == null) {
                return new Client(address, false);
            }
            address = next;
        }
        return new Client(address, !hops.hasNext() && !trail.isBlank());
    }

    private static byte @Nullable [] peer(InboundRequest request) {
        String peer = request.peerAddress();
        return peer == null ? null : Addresses.parse(peer);
    }
}

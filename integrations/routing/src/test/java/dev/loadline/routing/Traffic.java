package dev.loadline.routing;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A million keys with Zipf popularity. Moving the hot spot gives every rank another key. */
final class Traffic {
    static final int KEYS = 1_000_000;
    private static final long[] HASHES =
            IntStream.range(0, KEYS).mapToLong(key -> Keys.hash("key" + key)).toArray();

    private final double[] weights;
    private final double[] cumulative;
    private final Random random = new Random(1);
    private int shift;

    Traffic(double exponent) {
        weights = IntStream.rangeClosed(1, KEYS)
                .mapToDouble(rank -> Math.pow(rank, -exponent))
                .toArray();
        double total = Arrays.stream(weights).sum();
        Arrays.setAll(weights, rank -> weights[rank] / total);
        cumulative = weights.clone();
        Arrays.parallelPrefix(cumulative, Double::sum);
    }

    static List<Server> servers(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Server("10.0.%d.%d:8080".formatted(i / 250, i % 250), i))
                .toList();
    }

    void moveHotSpot() {
        shift = random.nextInt(KEYS);
    }

    /** The hash of one request's key. */
    long draw() {
        int found = Arrays.binarySearch(cumulative, random.nextDouble());
        return HASHES[((found < 0 ? -found - 1 : found) + shift) % KEYS];
    }

    double[] exactLoads(Table table) {
        double[] loads = new double[table.size()];
        for (int rank = 0; rank < KEYS; rank++) {
            loads[table.sliceOf(HASHES[(rank + shift) % KEYS])] += weights[rank];
        }
        return loads;
    }

    /** The hottest server's expected load over the mean. */
    double imbalance(Table table) {
        double[] loads = exactLoads(table);
        return Arrays.stream(table.byServer(slice -> loads[slice])).max().orElseThrow() * table.servers.size();
    }

    /** One round, in which the balancer sees only a sample of 2,000 requests for each server. */
    Table balance(Table table) {
        double[] loads = new double[table.size()];
        int requests = 2000 * table.servers.size();
        for (int i = 0; i < requests; i++) {
            loads[table.sliceOf(draw())]++;
        }
        return Balancer.next(
                table, loads, requests, new Balancer.Goal(table.version + 1, table.exclusive, table.servers));
    }

    /** The key space that has got a new server, counted once for each. */
    static double churn(Table before, Table after) {
        double churn = 0;
        for (int slice = 0; slice < after.size(); slice++) {
            for (int old = before.sliceOf(after.first(slice)); old <= before.sliceOf(after.last(slice)); old++) {
                Set<Server> had = Arrays.stream(before.owners(old))
                        .mapToObj(before.servers::get)
                        .collect(Collectors.toSet());
                long gained = Arrays.stream(after.owners(slice))
                        .filter(owner -> !had.contains(after.servers.get(owner)))
                        .count();
                churn += (double) gained
                        * Keys.width(
                                Math.max(after.first(slice), before.first(old)),
                                Math.min(after.last(slice), before.last(old)));
            }
        }
        return churn;
    }

    /** The worst over several places of the hot spot, each held for ten rounds and then for a few steady ones. */
    record Result(Table table, int roundsToBalance, double imbalance, double churn, double steadyChurn) {}

    Result run(int servers, int places, int steadyRounds) {
        Table table = Table.even(1, false, servers(servers));
        int rounds = 0;
        double imbalance = 0;
        double churn = 0;
        double steadyChurn = 0;
        for (int place = 0; place < places; place++) {
            moveHotSpot();
            for (int round = 1; round <= 10 + steadyRounds; round++) {
                Table next = balance(table);
                double moved = churn(table, next);
                double now = imbalance(next);
                table = next;
                churn = Math.max(churn, moved);
                rounds = Math.max(rounds, now > 1.2 ? round + 1 : 1);
                imbalance = Math.max(imbalance, round >= 10 ? now : 0);
                steadyChurn = Math.max(steadyChurn, round > 10 ? moved : 0);
            }
        }
        return new Result(table, rounds, imbalance, churn, steadyChurn);
    }
}

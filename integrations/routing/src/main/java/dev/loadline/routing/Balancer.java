package dev.loadline.routing;

import dev.loadline.routing.Draft.Host;
import dev.loadline.routing.Draft.Piece;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;

/**
 * Works out the next table from this one and its load, as a pure function. It follows Slicer's weighted moves (Adya et
 * al., OSDI 2016), except that a hot slice gets all its replicas at once: added one by one, each would overload its taker.
 */
final class Balancer {
    /** In place of a count of requests, when only a change of servers is to be made. */
    static final long UNMEASURED = -1;

    /** Shares of the key space that may move in one round. Servers that leave or rejoin are beyond any budget. */
    private static final double MOVE_BUDGET = 0.09;

    private static final double MERGE_BUDGET = 0.005;

    /** The most of a server's mean load that one slice should be. */
    private static final double LARGEST_SHARE = 1.0 / 3;

    /** With fewer requests for each server, differences are chance. */
    private static final int LEAST_REQUESTS = 100;

    private static final double LEAST_BENEFIT = 0.002;
    private static final int MERGE_ABOVE = 2 * Table.SLICES_PER_SERVER;
    private static final int SPLIT_BELOW = 4 * Table.SLICES_PER_SERVER;

    private final Draft draft;
    private final boolean exclusive;
    private final int servers;

    /** What is wanted of the next table. */
    record Goal(long version, boolean exclusive, List<Server> servers) {}

    private Balancer(Goal goal) {
        this.exclusive = goal.exclusive();
        this.servers = goal.servers().size();
        this.draft = new Draft(goal.version(), servers);
    }

    /**
     * Returns the same table if it is good as it is.
     *
     * @param loads by slice, in any unit
     * @param requests how many the loads were measured over
     */
    static Table next(Table table, double[] loads, long requests, Goal goal) {
        if (table.servers.isEmpty()) {
            return Table.even(goal.version(), goal.exclusive(), goal.servers());
        }
        double total = Arrays.stream(loads).sum();
        double each = (double) requests / goal.servers().size();
        boolean measured = each >= LEAST_REQUESTS && total > 0;
        Balancer balancer = new Balancer(goal);
        // From here on, the mean server's load is 1.
        balancer.inherit(
                table, goal, slice -> goal.servers().size() * (measured ? loads[slice] / total : table.width(slice)));
        if (measured) {
            balancer.balance(1 + Math.max(0.1, 4 / Math.sqrt(each)));
        } else if (requests != UNMEASURED && balancer.draft.hosts.stream().anyMatch(host -> host.pieces.isEmpty())) {
            // Hardly anybody is there to notice, so newcomers get their share at once.
            balancer.moveOffHottest(1, Double.POSITIVE_INFINITY);
        }
        boolean same =
                !balancer.draft.changed && table.exclusive == goal.exclusive() && table.servers.equals(goal.servers());
        return same ? table : balancer.draft.toTable(goal.exclusive(), goal.servers());
    }

    /** An address keeps its slices. Those of a server that is gone go to the coldest. */
    private void inherit(Table table, Goal goal, IntToDoubleFunction load) {
        Map<String, Host> hosts = new HashMap<>();
        draft.hosts.forEach(host -> hosts.put(goal.servers().get(host.place).address(), host));
        Set<Server> staying = Set.copyOf(goal.servers());
        for (int slice = 0; slice < table.size(); slice++) {
            List<Server> before = Arrays.stream(table.owners(slice))
                    .mapToObj(table.servers::get)
                    .toList();
            List<Host> owners = before.stream()
                    .map(server -> hosts.get(server.address()))
                    .filter(Objects::nonNull)
                    .limit(exclusive ? 1 : servers)
                    .toList();
            // A server that is gone reports nothing.
            double assumed = Math.max(load.applyAsDouble(slice), owners.isEmpty() ? servers * table.width(slice) : 0);
            boolean sameHands = exclusive == table.exclusive && staying.containsAll(before);
            draft.add(
                    new Piece(
                            table.first(slice),
                            table.last(slice),
                            assumed,
                            sameHands ? table.since(slice) : goal.version()),
                    owners);
        }
        for (Piece piece : draft.pieces) {
            if (piece.owners.isEmpty()) {
                draft.move(piece, List.of(draft.byLoad.first()));
            }
        }
        while (draft.split(this::isTooWide)) {}
    }

    private boolean isTooWide(Piece piece) {
        return piece.width() * servers * Table.SLICES_PER_SERVER > 2.5;
    }

    /** Between the target and the tolerance nothing moves, so that steady load causes no churn. */
    private void balance(double tolerance) {
        double target = (1 + tolerance) / 2;
        dropSpareReplicas();
        boolean uneven = draft.byLoad.last().load > tolerance
                || draft.byLoad.first().load < 1 / tolerance / tolerance / tolerance;
        if (uneven) {
            replicate();
            moveOffHottest(draft.byLoad.last().load > target ? target : 1, MOVE_BUDGET);
            merge(target);
        }
        // Splitting a replicated slice again and again frees the cold keys that share it with a hot one.
        double hot = 2.0 * servers / draft.pieces.size();
        if (draft.pieces.size() < SPLIT_BELOW * servers) {
            draft.split(piece -> piece.owners.size() > 1 || (uneven && piece.load >= hot));
        }
    }

    private int replicasFor(Piece piece) {
        return exclusive ? 1 : (int) Math.max(1, Math.min(servers, Math.ceil(piece.load / LARGEST_SHARE)));
    }

    private void dropSpareReplicas() {
        for (Piece piece : draft.pieces) {
            if (piece.owners.size() > 1 && piece.share() < LARGEST_SHARE / 3) {
                draft.move(
                        piece,
                        piece.owners.stream()
                                .sorted(draft.byLoad.comparator())
                                .limit(replicasFor(piece))
                                .toList());
            }
        }
    }

    private void replicate() {
        List<Piece> hot = draft.pieces.stream()
                .filter(piece -> replicasFor(piece) > piece.owners.size())
                .sorted(Comparator.comparingDouble(piece -> -piece.share() / piece.width()))
                .toList();
        for (Piece piece : hot) {
            long more = Math.min(
                    replicasFor(piece) - piece.owners.size(), (long) ((MOVE_BUDGET - draft.churn) / piece.width()));
            if (more > 0) {
                draft.move(
                        piece,
                        Stream.concat(piece.owners.stream(), draft.takers(piece).limit(more))
                                .toList());
            }
        }
    }

    /** Each time, makes the move with the most relief for the hottest server, for the key space that it costs. */
    private void moveOffHottest(double target, double budget) {
        Set<Host> stuck = new HashSet<>();
        while (true) {
            Host hottest = draft.byLoad.descendingSet().stream()
                    .filter(host -> !stuck.contains(host))
                    .findFirst()
                    .orElse(null);
            if (hottest == null || hottest.load <= target) {
                return;
            }
            Piece best = hottest.pieces.stream()
                    .filter(piece -> draft.churn + piece.width() <= budget && relief(hottest, piece) > LEAST_BENEFIT)
                    .max(Comparator.comparingDouble(piece -> relief(hottest, piece) / piece.width()))
                    .orElse(null);
            if (best == null) {
                stuck.add(hottest);
            } else {
                draft.move(
                        best,
                        Stream.concat(
                                        best.owners.stream().filter(host -> host != hottest),
                                        draft.takers(best).limit(1))
                                .toList());
            }
        }
    }

    /** How far the higher of the two servers' loads would fall. */
    private double relief(Host from, Piece piece) {
        return draft.takers(piece)
                .findFirst()
                .map(to -> Math.min(piece.share(), from.load - to.load - piece.share()))
                .orElse(0.0);
    }

    /** Joins cold neighbours, on the wider one's server. */
    private void merge(double target) {
        int excess = draft.pieces.size() - MERGE_ABOVE * servers;
        double cold = (double) servers / draft.pieces.size();
        double budget = Math.min(draft.churn, MOVE_BUDGET) + MERGE_BUDGET;
        List<Piece> before = draft.pieces;
        draft.pieces = new ArrayList<>(before.subList(0, 1));
        for (Piece right : before.subList(1, before.size())) {
            Piece left = draft.pieces.get(draft.pieces.size() - 1);
            draft.pieces.add(right);
            Piece merged = new Piece(left.first, right.last, left.load + right.load, 0);
            if (excess <= 0
                    || merged.load >= cold
                    || isTooWide(merged)
                    || left.owners.size() + right.owners.size() > 2) {
                continue;
            }
            Piece narrow = left.width() < right.width() ? left : right;
            Host taker = (narrow == left ? right : left).owners.iterator().next();
            if (!narrow.owners.contains(taker)
                    && draft.churn + narrow.width() <= budget
                    && taker.load + narrow.load <= target) {
                draft.move(narrow, List.of(taker));
                if (exclusive) {
                    // Merged now, the wide half would lose its owner for the handover too.
                    continue;
                }
            }
            if (narrow.owners.contains(taker)) {
                draft.mergeLast();
                excess--;
            }
        }
    }
}

package dev.loadline.routing;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The next table while it is being worked out, with each server's load kept up to date. Not thread-safe. */
final class Draft {
    final List<Host> hosts = new ArrayList<>();

    /** From the coldest to the hottest. */
    final NavigableSet<Host> byLoad =
            new TreeSet<>(Comparator.<Host>comparingDouble(host -> host.load).thenComparingInt(host -> host.place));

    /** In order of their keys. */
    List<Piece> pieces = new ArrayList<>();

    /** The share of the key space that has got a new server, counted once for each. */
    double churn;

    boolean changed;
    private final long version;

    static final class Host {
        final int place;
        final Set<Piece> pieces = new LinkedHashSet<>();
        double load;

        Host(int place) {
            this.place = place;
        }
    }

    static final class Piece {
        final Set<Host> owners = new LinkedHashSet<>(2);
        final long first;
        final long last;
        final double load;
        long since;

        Piece(long first, long last, double load, long since) {
            this.first = first;
            this.last = last;
            this.load = load;
            this.since = since;
        }

        double width() {
            return Keys.width(first, last);
        }

        /** Each owner's part of the load. */
        double share() {
            return load / owners.size();
        }

        boolean canSplit() {
            return last - first >= 2 * Table.GRAIN - 1;
        }
    }

    Draft(long version, int servers) {
        this.version = version;
        IntStream.range(0, servers).mapToObj(Host::new).forEach(hosts::add);
        byLoad.addAll(hosts);
    }

    /** Gives the piece these owners in place of its present ones. It counts as no move. */
    void place(Piece piece, Collection<Host> owners) {
        List<Host> next = List.copyOf(owners);
        for (Host host : piece.owners) {
            host.pieces.remove(piece);
            addLoad(host, -piece.share());
        }
        piece.owners.clear();
        piece.owners.addAll(next);
        for (Host host : next) {
            host.pieces.add(piece);
            addLoad(host, piece.share());
        }
    }

    private void addLoad(Host host, double load) {
        byLoad.remove(host);
        host.load += load;
        byLoad.add(host);
    }

    void move(Piece piece, Collection<Host> owners) {
        churn += piece.width()
                * (double) owners.stream()
                        .filter(host -> !piece.owners.contains(host))
                        .count();
        piece.since = version;
        changed = true;
        place(piece, owners);
    }

    /** The coldest servers that do not have the piece. */
    Stream<Host> takers(Piece piece) {
        return byLoad.stream().filter(host -> !piece.owners.contains(host));
    }

    /** Halves the chosen pieces where they are. Until they are measured, each half has half of the load. */
    boolean split(Predicate<Piece> chosen) {
        List<Piece> before = pieces;
        pieces = new ArrayList<>();
        for (Piece piece : before) {
            if (piece.canSplit() && chosen.test(piece)) {
                long middle = piece.first + ((piece.last - piece.first) / Table.GRAIN + 1) / 2 * Table.GRAIN;
                add(new Piece(piece.first, middle - 1, piece.load / 2, piece.since), piece.owners);
                add(new Piece(middle, piece.last, piece.load / 2, piece.since), piece.owners);
                place(piece, List.of());
                changed = true;
            } else {
                pieces.add(piece);
            }
        }
        return pieces.size() > before.size();
    }

    /** Puts a piece after the others. */
    void add(Piece piece, Collection<Host> owners) {
        pieces.add(piece);
        place(piece, owners);
    }

    /** Joins the last two pieces, which have the same owners. */
    void mergeLast() {
        Piece right = pieces.remove(pieces.size() - 1);
        Piece left = pieces.remove(pieces.size() - 1);
        add(new Piece(left.first, right.last, left.load + right.load, Math.max(left.since, right.since)), left.owners);
        place(left, List.of());
        place(right, List.of());
        changed = true;
    }

    Table toTable(boolean exclusive, List<Server> servers) {
        return new Table(
                version,
                exclusive,
                servers,
                pieces.stream()
                        .map(piece -> new Table.Slice(
                                piece.first,
                                piece.owners.stream()
                                        .mapToInt(host -> host.place)
                                        .toArray(),
                                piece.since))
                        .toList());
    }
}

package dev.loadline.routing;

import dev.loadline.core.internal.Checks;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * What is stored in ZooKeeper. Each value is gzipped, and begins with the format's version. A later release must go on
 * reading every earlier version.
 */
final class Format {
    private static final int VERSION = 1;

    private Format() {}

    private interface Encoder {
        void write(DataOutputStream out) throws IOException;
    }

    private interface Decoder<T> {
        T read(DataInputStream in) throws IOException;
    }

    /** Column by column, which compresses better. */
    static byte[] write(Table table) {
        return write(out -> {
            out.writeLong(table.version);
            out.writeBoolean(table.exclusive);
            out.writeInt(table.servers.size());
            for (Server server : table.servers) {
                out.writeUTF(server.address());
                out.writeLong(server.incarnation());
            }
            out.writeInt(table.size());
            for (int slice = 1; slice < table.size(); slice++) {
                out.writeLong(table.first(slice) - table.first(slice - 1));
            }
            for (int slice = 0; slice < table.size(); slice++) {
                out.writeLong(table.since(slice));
            }
            for (int slice = 0; slice < table.size(); slice++) {
                out.writeChar(table.owners(slice).length);
                for (int owner : table.owners(slice)) {
                    out.writeChar(owner);
                }
            }
        });
    }

    static Table readTable(byte[] bytes) {
        return read(bytes, in -> {
            long version = in.readLong();
            boolean exclusive = in.readBoolean();
            List<Server> servers = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                servers.add(new Server(in.readUTF(), in.readLong()));
            }
            long[] starts = new long[in.readInt()];
            long[] since = new long[starts.length];
            for (int slice = 1; slice < starts.length; slice++) {
                starts[slice] = starts[slice - 1] + in.readLong();
            }
            for (int slice = 0; slice < starts.length; slice++) {
                since[slice] = in.readLong();
            }
            List<Table.Slice> slices = new ArrayList<>();
            for (int slice = 0; slice < starts.length; slice++) {
                int[] owners = new int[in.readChar()];
                for (int i = 0; i < owners.length; i++) {
                    owners[i] = in.readChar();
                }
                slices.add(new Table.Slice(starts[slice], owners, since[slice]));
            }
            return new Table(version, exclusive, servers, slices);
        });
    }

    static byte[] write(Report report) {
        return write(out -> {
            out.writeUTF(report.address());
            out.writeBoolean(report.exclusive());
            out.writeBoolean(report.leaving());
            out.writeLong(report.version());
            out.writeLong(report.usage().nanos());
            out.writeLong(report.usage().requests());
            out.writeInt(report.usage().costs().size());
            for (Map.Entry<Integer, Long> cost : report.usage().costs().entrySet()) {
                out.writeInt(cost.getKey());
                out.writeLong(cost.getValue());
            }
        });
    }

    static Report readReport(byte[] bytes) {
        return read(
                bytes,
                in -> new Report(in.readUTF(), in.readBoolean(), in.readBoolean(), in.readLong(), readUsage(in)));
    }

    private static Usage readUsage(DataInputStream in) throws IOException {
        Usage usage = new Usage(in.readLong(), in.readLong(), new TreeMap<>());
        for (int left = in.readInt(); left > 0; left--) {
            usage.costs().put(in.readInt(), in.readLong());
        }
        return usage;
    }

    static byte[] write(Progress progress) {
        return write(out -> {
            out.writeLong(progress.settled());
            out.writeInt(progress.loads().size());
            for (Map.Entry<String, Double> load : progress.loads().entrySet()) {
                out.writeUTF(load.getKey());
                out.writeFloat(load.getValue().floatValue());
            }
        });
    }

    static Progress readProgress(byte[] bytes) {
        return read(bytes, in -> {
            Progress progress = new Progress(in.readLong(), new TreeMap<>());
            for (int left = in.readInt(); left > 0; left--) {
                progress.loads().put(in.readUTF(), (double) in.readFloat());
            }
            return progress;
        });
    }

    private static byte[] write(Encoder encoder) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(bytes)))) {
            out.writeInt(VERSION);
            encoder.write(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static <T> T read(byte[] bytes, Decoder<T> decoder) {
        // Unpacking it whole checks its checksum before any of it is believed.
        try (InputStream packed = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(packed.readAllBytes()));
            int version = in.readInt();
            Checks.require(
                    version == VERSION,
                    "The routing data has format " + version + ", and this release reads format " + VERSION
                            + "; upgrade it");
            return decoder.read(in);
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "What is stored is not Loadline's routing data; is the path shared with something else?", e);
        }
    }
}

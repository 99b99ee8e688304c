package io.sluice.offload.gpu;

import static java.util.Objects.requireNonNull;

import io.sluice.analysis.scan.Timeline;
import io.sluice.analysis.scan.Totals;
import io.sluice.offload.store.Segment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import jcuda.CudaException;
import org.jspecify.annotations.Nullable;

/** Runs one job at a time: on the segments that stay on the device, and then on the others as they stream through. */
final class GpuEngine implements AutoCloseable {
    private static final long MAX_PIECE_BYTES = 64 << 20;
    private static final long MAX_SCRATCH_BYTES = 512 << 20;
    private static final int MAX_TABLES = 16;

    private final Device device = new Device();
    private final DeviceMemory program = new DeviceMemory();
    private final DeviceMemory cells = new DeviceMemory();
    private final Deque<Lane> lanes = new ArrayDeque<>();
    /** The newest first. Writing a table for a billion rows takes as long as scanning them. */
    private final Deque<KnownTable> tables = new ArrayDeque<>();

    private final Residents residents;
    private final long pieceBytes;
    private boolean closed;

    private record KnownTable(
            WeakReference<List<Segment>> segments,
            List<Integer> columns,
            long evictions,
            DeviceMemory memory,
            SegmentTable table) {}

    /** @param budgetBytes 0 for three quarters of what is free */
    GpuEngine(long budgetBytes) {
        try {
            long budget = budgetBytes > 0 ? budgetBytes : device.freeBytes() / 4 * 3;
            long scratchBytes = Math.min(MAX_SCRATCH_BYTES, budget / 16);
            pieceBytes = Math.min(MAX_PIECE_BYTES, budget / 16);
            // Each lane has its scratch space and a piece. As much as two more pieces is for cells, programs and
            // tables.
            residents = new Residents(budget - 2 * scratchBytes - 4 * pieceBytes);
            lanes.add(new Lane(scratchBytes));
            lanes.add(new Lane(scratchBytes));
        } catch (CudaException e) {
            device.close();
            throw e;
        }
    }

    Device device() {
        return device;
    }

    long residentBytes() {
        return residents.usedBytes();
    }

    /** Those that would have to be copied to the device first. */
    synchronized List<Segment> missing(Job job, List<Segment> segments) {
        return known(job, segments) != null
                ? List.of()
                : segments.stream()
                        .filter(segment -> !absent(job, segment).isEmpty())
                        .toList();
    }

    /** Copies one piece of the segments to stay, and returns whether that was worth another call. */
    synchronized boolean loadSome(Job job, List<Segment> segments) {
        enter();
        residents.pin(segments);
        List<List<Segment>> pieces = pieces(job, missing(job, segments));
        return !pieces.isEmpty() && load(job, pieces.subList(0, Math.min(2, pieces.size())));
    }

    synchronized Totals run(Job job, List<Segment> segments) {
        enter();
        Device.Kernel kernel = device.kernel(job.kernel());
        KnownTable table = known(job, segments);
        List<Segment> streamed = List.of();
        if (table == null) {
            residents.pin(segments);
            load(job, pieces(job, missing(job, segments)));
            streamed = missing(job, segments);
            table = describe(job, streamed.isEmpty() ? segments : without(segments, streamed));
        }
        Lane first = nextLane();
        job.program().write(first.stage(job.program().bytes()));
        first.send(program.reserve(job.program().bytes()), 0, job.program().bytes());
        first.clear(cells.reserve(8L * job.cells()), 8L * job.cells());
        Job.Addresses addresses = new Job.Addresses(program.address(), cells.address());
        if (!streamed.isEmpty()) {
            first.await(); // the other lane needs the program too
        }
        if (table.table.segments() > 0) {
            first.launch(kernel, job, table.table, addresses);
        }
        for (List<Segment> piece : pieces(job, SegmentTable.largestFirst(streamed))) {
            Lane lane = nextLane();
            lane.launch(kernel, job, stream(job, piece, lane), addresses);
        }
        lanes.forEach(Lane::await);
        LongBuffer counts = first.receive(cells, job.cells());
        cells.limit(pieceBytes);
        lanes.forEach(lane -> lane.shrink(pieceBytes));
        return job.totals(counts);
    }

    synchronized void release(List<Segment> segments) {
        enter();
        residents.release(segments);
    }

    @Override
    public synchronized void close() {
        try (device) {
            enter();
            lanes.forEach(Lane::close);
            tables.forEach(table -> table.memory.close());
            residents.close();
            program.close();
            cells.close();
        } finally {
            closed = true;
        }
    }

    static List<Segment> without(List<Segment> segments, List<Segment> unwanted) {
        Set<Timeline> dropped = unwanted.stream().map(Segment::timeline).collect(Collectors.toSet());
        return segments.stream()
                .filter(segment -> !dropped.contains(segment.timeline()))
                .toList();
    }

    private void enter() {
        if (closed) {
            throw new CudaException("the device has been closed");
        }
        device.enter();
    }

    private Lane nextLane() {
        lanes.addLast(lanes.removeFirst());
        return lanes.getLast();
    }

    private @Nullable KnownTable known(Job job, List<Segment> segments) {
        return tables.stream()
                .filter(known -> known.segments.refersTo(segments)
                        && known.columns.equals(job.columns())
                        && known.evictions == residents.evictions())
                .findFirst()
                .orElse(null);
    }

    private KnownTable describe(Job job, List<Segment> segments) {
        DeviceMemory memory = tables.size() == MAX_TABLES ? tables.removeLast().memory : new DeviceMemory();
        long bytes = SegmentTable.bytes(segments.size() + 1, job.columns());
        Lane lane = nextLane();
        SegmentTable table = SegmentTable.write(
                lane.stage(bytes),
                memory.reserve(bytes).address(),
                SegmentTable.largestFirst(segments),
                job.columns(),
                image -> requireNonNull(residents.find(image)).address());
        lane.send(memory, 0, bytes);
        lane.await();
        tables.addFirst(
                new KnownTable(new WeakReference<>(segments), job.columns(), residents.evictions(), memory, table));
        return tables.getFirst();
    }

    private List<Image> absent(Job job, Segment segment) {
        return SegmentTable.images(segment, job.columns()).stream()
                .filter(image -> residents.find(image) == null)
                .toList();
    }

    private long absentBytes(Job job, List<Segment> segments) {
        return segments.stream()
                .flatMap(segment -> absent(job, segment).stream())
                .mapToLong(Image::bytes)
                .sum();
    }

    /** A segment that is larger than a piece is one on its own. */
    private List<List<Segment>> pieces(Job job, List<Segment> segments) {
        List<List<Segment>> pieces = new ArrayList<>();
        long room = 0;
        for (Segment segment : segments) {
            long bytes = absentBytes(job, List.of(segment)) + SegmentTable.bytes(1, job.columns());
            if (bytes > room) {
                pieces.add(new ArrayList<>());
                room = pieceBytes;
            }
            pieces.getLast().add(segment);
            room -= bytes;
        }
        return pieces;
    }

    /** Returns whether all fitted. */
    private boolean load(Job job, List<List<Segment>> pieces) {
        boolean fits = true;
        for (int i = 0; fits && i < pieces.size(); i++) {
            Lane lane = nextLane();
            Staging staging = new Staging(lane.stage(Math.max(pieceBytes, absentBytes(job, pieces.get(i)))), 0);
            IdentityHashMap<DeviceMemory, Integer> offsets = new IdentityHashMap<>();
            for (Segment segment : pieces.get(i)) {
                List<Image> images = absent(job, segment);
                fits = fits && residents.makeRoom(images);
                if (fits) {
                    images.forEach(image -> offsets.put(residents.allocate(image), staging.add(image)));
                }
            }
            staging.fill();
            offsets.forEach((memory, offset) -> lane.send(memory, offset, memory.bytes()));
        }
        lanes.forEach(Lane::await);
        return fits;
    }

    /** Sends the piece's table, and behind it the images that the device lacks. */
    private SegmentTable stream(Job job, List<Segment> piece, Lane lane) {
        long tableBytes = SegmentTable.bytes(piece.size(), job.columns());
        long bytes = tableBytes + absentBytes(job, piece);
        ByteBuffer buffer = lane.stage(Math.max(pieceBytes, bytes));
        DeviceMemory memory = lane.piece(buffer.capacity());
        Staging staging = new Staging(buffer, (int) tableBytes);
        SegmentTable table = SegmentTable.write(buffer, memory.address(), piece, job.columns(), image -> {
            DeviceMemory held = residents.find(image);
            return held != null ? held.address() : memory.address() + staging.add(image);
        });
        staging.fill();
        lane.send(memory, 0, bytes);
        return table;
    }

    /** Lays images out in a pinned buffer. One core cannot copy as fast as the bus, so all of them fill it. */
    private static final class Staging {
        private final ByteBuffer buffer;
        private final List<Runnable> copies = new ArrayList<>();
        private int size;

        Staging(ByteBuffer buffer, int start) {
            this.buffer = buffer;
            size = start;
        }

        int add(Image image) {
            ByteBuffer own = buffer.slice(size, (int) image.bytes()).order(ByteOrder.LITTLE_ENDIAN);
            copies.add(() -> image.write(own));
            size += own.capacity();
            return size - own.capacity();
        }

        void fill() {
            copies.parallelStream().forEach(Runnable::run);
        }
    }
}

package io.sluice.offload.gpu;

import static java.util.Objects.requireNonNull;

import io.sluice.analysis.scan.Timeline;
import io.sluice.offload.store.Segment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** The images that stay on the device, under a budget. Those unused for longest make room, but never for the same query. */
final class Residents implements AutoCloseable {
    /** The driver cuts small allocations out of pages of this size, and rounds large ones up to it. */
    private static final long PAGE = 2 << 20;

    /** So many bitmaps of a segment's live rows stay, since each audience has its own. */
    private static final int VERSIONS = 8;

    private final long budget;
    /** The versions of a segment share a timeline and columns, and differ in which rows are alive. */
    private final Map<Timeline, Copy> copies = new WeakHashMap<>();
    /** Also those whose segment is gone; the least recently used first. */
    private final Set<Copy> all = new LinkedHashSet<>();

    /** Those that the current query does not need, in the same order. */
    private final Deque<Copy> spare = new ArrayDeque<>();

    private long used;
    private long evictions;

    private static final class Copy {
        /** By {@link #key}. */
        final Map<Object, DeviceMemory> images = new HashMap<>();

        /** The least recently used first. */
        final Deque<long[]> versions = new ArrayDeque<>();
    }

    Residents(long budget) {
        this.budget = budget;
    }

    long usedBytes() {
        return used;
    }

    /** Changes whenever an address stops being valid. */
    long evictions() {
        return evictions;
    }

    /** Starts a query: the segments' images stay until the next. */
    void pin(List<Segment> segments) {
        if (copies.size() < all.size()) {
            Set<Copy> live = new HashSet<>(copies.values());
            all.stream().filter(copy -> !live.contains(copy)).toList().forEach(this::evict);
            all.retainAll(live);
        }
        spare.clear();
        Set<Copy> pinned = new LinkedHashSet<>();
        for (Segment segment : segments) {
            Copy copy = copies.computeIfAbsent(segment.timeline(), _ -> new Copy());
            copy.versions.remove(segment.alive());
            copy.versions.add(segment.alive());
            // Where memory is short, the others are the first to go.
            while (copy.versions.size() > (used > budget / 2 ? 1 : VERSIONS)) {
                Optional.ofNullable(copy.images.remove(copy.versions.remove())).ifPresent(this::free);
            }
            pinned.add(copy);
        }
        all.removeAll(pinned);
        spare.addAll(all);
        all.addAll(pinned);
    }

    @Nullable
    DeviceMemory find(Image image) {
        Copy copy = copies.get(image.segment().timeline());
        return copy == null ? null : copy.images.get(key(image));
    }

    /** Whether these images of a pinned segment fit now. */
    boolean makeRoom(List<Image> images) {
        long needed = images.stream().mapToLong(image -> cost(image.bytes())).sum();
        while (used + needed > budget && !spare.isEmpty()) {
            evict(spare.removeFirst());
        }
        return used + needed <= budget;
    }

    /** The caller fills it. */
    DeviceMemory allocate(Image image) {
        DeviceMemory memory = new DeviceMemory().reserve(image.bytes());
        requireNonNull(copies.get(image.segment().timeline())).images.put(key(image), memory);
        used += cost(memory.bytes());
        return memory;
    }

    void release(List<Segment> segments) {
        segments.stream()
                .map(segment -> copies.get(segment.timeline()))
                .filter(Objects::nonNull)
                .forEach(this::evict);
    }

    @Override
    public void close() {
        all.forEach(this::evict);
    }

    /** A bitmap never changes, so it stands for itself. */
    private static Object key(Image image) {
        return image.column() == Image.ALIVE ? image.segment().alive() : image.column();
    }

    private void evict(Copy copy) {
        copy.images.values().forEach(this::free);
        copy.images.clear();
    }

    private void free(DeviceMemory memory) {
        used -= cost(memory.bytes());
        evictions++;
        memory.close();
    }

    private static long cost(long bytes) {
        return bytes > PAGE / 2 ? (bytes + PAGE - 1) / PAGE * PAGE : bytes;
    }
}

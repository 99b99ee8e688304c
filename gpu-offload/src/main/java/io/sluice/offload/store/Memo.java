package io.sluice.offload.store;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Remembers results up to a size, and forgets those unused for longest. */
public final class Memo {
    private static final long MAX_BYTES = 32 << 20;
    /** For the key and the entry. */
    private static final int OVERHEAD = 512;

    private record Entry(Object value, long bytes) {}

    private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    public synchronized <T> Optional<T> find(Object key, Class<T> type) {
        return Optional.ofNullable(entries.get(key)).map(entry -> type.cast(entry.value));
    }

    public synchronized void put(Object key, Object value, long valueBytes) {
        if (valueBytes < MAX_BYTES / 2 && entries.putIfAbsent(key, new Entry(value, valueBytes + OVERHEAD)) == null) {
            bytes += valueBytes + OVERHEAD;
        }
        for (Iterator<Entry> oldest = entries.values().iterator(); bytes > MAX_BYTES; oldest.remove()) {
            bytes -= oldest.next().bytes;
        }
    }
}

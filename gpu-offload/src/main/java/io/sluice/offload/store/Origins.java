package io.sluice.offload.store;

import io.sluice.core.vector.IntList;

/** Numbers that say where rows came from. When parts merge, their numbers come to mean the same, and no row changes. */
final class Origins {
    private final IntList parents = new IntList();

    int create() {
        parents.add(parents.size());
        return parents.size() - 1;
    }

    /** Both must be current, and only the first stays so. */
    void join(int kept, int other) {
        parents.array()[other] = kept;
    }

    int current(int origin) {
        int at = origin;
        while (parents.get(at) != at) {
            at = parents.get(at);
        }
        return at;
    }
}

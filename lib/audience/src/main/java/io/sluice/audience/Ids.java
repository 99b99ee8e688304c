package io.sluice.audience;

import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ScalarVector;
import io.sluice.core.vector.StringVector;

/** User ids as the bytes that their column holds, without a String's length. */
final class Ids {
    private Ids() {}

    static byte[] array(ScalarVector ids) {
        return ids instanceof FixedVector fixed
                ? fixed.data().array()
                : ((StringVector) ids).data().array();
    }

    static int start(ScalarVector ids, int row) {
        return ids instanceof FixedVector fixed ? row * fixed.widthBytes() : ((StringVector) ids).start(row);
    }

    static int length(ScalarVector ids, int row) {
        return ids instanceof FixedVector fixed ? fixed.widthBytes() : ((StringVector) ids).end(row) - start(ids, row);
    }

    static void add(ScalarVector ids, StringVector source, int row) {
        if (ids instanceof FixedVector fixed) {
            fixed.data().write(source.data().array(), source.start(row), fixed.widthBytes());
        } else {
            ids.addFrom(source, row);
        }
    }
}

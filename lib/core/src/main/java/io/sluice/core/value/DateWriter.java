package io.sluice.core.value;

import io.sluice.core.type.DataType;
import io.sluice.core.vector.FixedVector;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;

final class DateWriter extends ValueWriter {
    /** The range of Date32 and DateTime64. */
    static final long FIRST_WIDE_DAY = LocalDate.of(1900, 1, 1).toEpochDay();

    static final long LAST_WIDE_DAY = LocalDate.of(2299, 12, 31).toEpochDay();

    static final long FIRST_CIVIL_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    static final long LAST_CIVIL_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private final FixedVector vector;
    private final long firstDay;
    private final long lastDay;

    DateWriter(DataType.DateType type, FixedVector vector) {
        super(type, ValueKind.DATE);
        this.vector = vector;
        this.firstDay = type.civil() ? FIRST_CIVIL_DAY : vector.widthBytes() == 2 ? 0 : FIRST_WIDE_DAY;
        this.lastDay = type.civil() ? LAST_CIVIL_DAY : vector.widthBytes() == 2 ? 0xFFFF : LAST_WIDE_DAY;
    }

    @Override
    public void addDate(long epochDay) {
        if (epochDay < firstDay || epochDay > lastDay) {
            throw misfit(LocalDate.ofEpochDay(epochDay));
        }
        vector.add(epochDay);
    }

    @Override
    void parse(String text) {
        LocalDateTime time = TimeText.parse(text).local();
        if (!time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw misfit(text);
        }
        addDate(time.toLocalDate().toEpochDay());
    }

    @Override
    void addTypeDefault() {
        vector.addZero();
    }
}

package io.sluice.core.value;

import io.sluice.core.type.DataType;
import io.sluice.core.vector.FixedVector;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;

/** IPv4, also from a number, and IPv6, which takes an IPv4 address in its mapped form. */
final class AddressWriter extends ValueWriter {
    /** Nothing that the JDK would look up as a host name. */
    private static final Pattern SIX = Pattern.compile("\\p{XDigit}*+:[\\p{XDigit}:.]++");

    private final FixedVector vector;

    AddressWriter(DataType type, FixedVector vector) {
        super(type, vector.widthBytes() == 4 ? ValueKind.INTEGER : ValueKind.TEXT);
        this.vector = vector;
    }

    @Override
    public void addLong(long value) {
        if (value >>> 32 != 0) {
            throw misfit(value);
        }
        if (vector.widthBytes() == 4) {
            vector.add(value);
        } else {
            vector.data().writeLong(0);
            vector.data().writeLong(Long.reverseBytes(0xFFFF_0000_0000L | value));
        }
    }

    @Override
    void parse(String text) {
        if (vector.widthBytes() == 4 || !SIX.matcher(text).matches()) {
            addLong(dotted(text));
            return;
        }
        try {
            byte[] bytes = InetAddress.getByName(text).getAddress();
            if (bytes.length == 4) {
                addLong(Integer.toUnsignedLong(ByteBuffer.wrap(bytes).getInt()));
            } else {
                vector.data().write(bytes, 0, bytes.length);
            }
        } catch (UnknownHostException e) {
            throw misfit(text);
        }
    }

    @Override
    void addTypeDefault() {
        vector.addZero();
    }

    private long dotted(String text) {
        long address = 0;
        int octets = 0;
        int octet = -1;
        for (int i = 0; i <= text.length(); i++) {
            char c = i < text.length() ? text.charAt(i) : '.';
            if (c >= '0' && c <= '9' && octet < 256) {
                octet = 10 * Math.max(0, octet) + c - '0';
            } else if (c == '.' && octet >= 0 && octet < 256) {
                address = address << 8 | octet;
                octets++;
                octet = -1;
            } else {
                throw misfit(text);
            }
        }
        if (octets != 4) {
            throw misfit(text);
        }
        return address;
    }
}

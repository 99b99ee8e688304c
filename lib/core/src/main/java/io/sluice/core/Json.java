package io.sluice.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.util.UUID;

/** JSON for messages and stored records. Unknown fields are skipped, so that a later release may add some. */
public final class Json {
    private static final ObjectMapper MAPPER =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private Json() {}

    public static String write(Object value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (JacksonException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** For a file that people read. */
    public static String pretty(Object value) {
        return MAPPER.valueToTree(value).toPrettyString();
    }

    /** A hash of a value's JSON, as 32 hexadecimal digits. */
    public static String digest(Object value) {
        return UUID.nameUUIDFromBytes(write(value).getBytes(UTF_8)).toString().replace("-", "");
    }

    public static <T> T read(String json, Class<T> type) {
        return read(MAPPER.reader(), json, type);
    }

    /** For a file that people may have edited: no field may be missing, null or unknown, and nothing may follow. */
    public static <T> T readStrictly(String json, Class<T> type) {
        return read(
                MAPPER.reader()
                        .withFeatures(
                                DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                                DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                                DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
                                DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                                DeserializationFeature.FAIL_ON_TRAILING_TOKENS),
                json,
                type);
    }

    private static <T> T read(ObjectReader reader, String json, Class<T> type) {
        try {
            T value = reader.forType(type).readValue(json);
            if (value == null) {
                throw new SluiceException("not a valid " + type.getSimpleName() + ": null");
            }
            return value;
        } catch (JacksonException e) {
            String reason = e.getCause() instanceof SluiceException own ? own.getMessage() : e.getOriginalMessage();
            throw new SluiceException("not a valid " + type.getSimpleName() + ": " + reason, e);
        }
    }
}

package io.sluice.offload;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Drives an aggregate as Doris does: by the names of the methods that its class declares, each name once. */
final class DorisAggregate {
    private final Object function;
    private final Map<String, Method> methods;

    DorisAggregate(Object function) {
        this.function = function;
        methods = Stream.of(function.getClass().getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .collect(toMap(Method::getName, method -> method));
        assertThat(methods.get("create").getReturnType().getName())
                .isEqualTo(function.getClass().getName() + "$State");
    }

    /** The rows are dealt to some states, which are then merged in any order, each through its bytes. */
    Object of(List<List<Object>> rows, Random random) {
        List<Object> states = new ArrayList<>(Stream.generate(() -> call("create"))
                .limit(1 + random.nextInt(5))
                .toList());
        if (!rows.isEmpty()) {
            add(states.getFirst(), rows.getFirst());
            call("reset", states.getFirst());
        }
        List<List<Object>> shuffled = new ArrayList<>(rows);
        Collections.shuffle(shuffled, random);
        shuffled.forEach(row -> add(states.get(random.nextInt(states.size())), row));
        while (states.size() > 1) {
            Object sent = states.remove(random.nextInt(states.size()));
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            call("serialize", sent, new DataOutputStream(bytes));
            call("destroy", sent);
            Object received = call("create");
            call("deserialize", received, new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
            call("merge", states.get(random.nextInt(states.size())), received);
        }
        return call("getValue", states.getFirst());
    }

    private void add(Object state, List<Object> row) {
        call("add", Stream.concat(Stream.of(state), row.stream()).toArray());
    }

    private Object call(String name, Object... arguments) {
        try {
            return methods.get(name).invoke(function, arguments);
        } catch (InvocationTargetException e) {
            throw (RuntimeException) e.getCause();
        } catch (IllegalAccessException e) {
            throw new LinkageError(name, e);
        }
    }
}

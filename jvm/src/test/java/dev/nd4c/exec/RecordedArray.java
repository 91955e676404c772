package dev.nd4c.exec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.jackson.databind.JsonNode;

/** An array as {@code nd4c-optest --record} writes it. */
final class RecordedArray {
    private RecordedArray() {
    }

    static DataType type(JsonNode name) {
        String upper = name.asText().toUpperCase(Locale.ROOT);
        switch (upper) {
            case "INT8":
                return DataType.INT8;
            case "UINT8":
                return DataType.UINT8;
            case "INT16":
                return DataType.INT16;
            case "INT32":
                return DataType.INT32;
            case "INT64":
                return DataType.INT64;
            case "FLOAT16":
                return DataType.FLOAT16;
            case "FLOAT32":
                return DataType.FLOAT;
            case "FLOAT64":
                return DataType.DOUBLE;
            default:
                return DataType.valueOf(upper);
        }
    }

    static long[] integers(JsonNode list) {
        return IntStream.range(0, list.size()).mapToLong(at -> list.get(at).asLong()).toArray();
    }

    static INDArray create(JsonNode recorded) {
        DataType type = type(recorded.get("dtype"));
        long[] shape = integers(recorded.get("shape"));
        char order = recorded.get("order").asText().charAt(0);
        if (recorded.get("empty").asBoolean()) {
            return shape.length == 0 ? Nd4j.empty(type) : Nd4j.create(type, shape, order);
        }
        INDArray array;
        if (type == DataType.UTF8) {
            List<String> strings = new ArrayList<>();
            recorded.get("data").forEach(string -> strings.add(string.asText()));
            array = Nd4j.create(strings, shape);
        } else {
            byte[] bytes = Base64.getDecoder().decode(recorded.get("data").asText());
            ByteBuffer elements = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
            array = Nd4j.create(Nd4j.createBuffer(elements, type, bytes.length / type.width()),
                    shape, Nd4j.getStrides(shape, 'c'), 0, 'c');
        }
        return order == 'c' ? array : array.dup(order);
    }

    /** The type, the shape and the elements, in a form that can be compared. */
    static List<Object> contents(INDArray array) {
        List<Object> contents = new ArrayList<>();
        contents.add(array.dataType() + Arrays.toString(array.shape()));
        if (!array.isEmpty()) {
            INDArray dense = array.dup('c');
            LongStream.range(0, array.length()).mapToObj(index -> element(dense, index))
                    .forEach(contents::add);
        }
        return contents;
    }

    private static Object element(INDArray dense, long index) {
        if (dense.isS()) {
            return dense.getString(index);
        }
        if (dense.isR()) {
            return dense.data().getDouble(index);
        }
        return dense.data().getLong(index);
    }
}

import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import scala.reflect.ClassTag;

/** Arrays of each type and layout come back from Spark's Java and Kryo serialisers. */
final class SerializerCheck {
    private SerializerCheck() {
    }

    private static List<INDArray> arrays() {
        INDArray block = Nd4j.arange(24).castTo(DataType.FLOAT).reshape(2, 3, 4);
        INDArray matrix = block.reshape(6, 4);
        List<INDArray> arrays = new ArrayList<>(List.of(block.dup('f'), block.permute(1, 2, 0),
                matrix.getColumn(1), matrix.getRow(2), matrix.get(interval(1, 4), interval(1, 3)),
                matrix.add(1), Nd4j.scalar(2f), Nd4j.zeros(DataType.INT, 0, 3)));
        for (DataType type : DataType.values()) {
            if (type.isNumerical() || type == DataType.BOOL) {
                arrays.add(matrix.castTo(type));
            }
        }
        return arrays;
    }

    public static void main(String[] arguments) {
        SparkConf settings =
                new SparkConf().set("spark.kryo.registrator", "org.nd4j.kryo.Nd4jRegistrator");
        ClassTag<INDArray> tag = ClassTag.apply(INDArray.class);
        int passed = 0;
        int failed = 0;
        Serializer[] kinds = {new JavaSerializer(settings), new KryoSerializer(settings)};
        for (Serializer kind : kinds) {
            SerializerInstance serializer = kind.newInstance();
            for (INDArray sent : arrays()) {
                INDArray received = serializer.deserialize(serializer.serialize(sent, tag), tag);
                if (sent.equals(received) && sent.dataType() == received.dataType()) {
                    passed++;
                } else {
                    failed++;
                    System.out.printf("%s turned%n%s%ninto%n%s%n", kind, sent, received);
                }
            }
        }
        System.out.printf("%d passed, %d failed%n", passed, failed);
        System.exit(failed == 0 ? 0 : 1);
    }
}

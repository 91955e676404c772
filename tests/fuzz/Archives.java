import dev.nd4c.files.NumpyFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Jazzer's target for .npz: a file is refused by name, or gives arrays that can be read. */
public final class Archives {
    private static Path file;

    private Archives() {
    }

    public static void fuzzerInitialize() throws IOException {
        Nd4j.getBackend();
        file = Files.createTempFile("fuzzed", ".npz");
    }

    public static void fuzzerTearDown() throws IOException {
        Files.delete(file);
    }

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        // Ext4 would wait for the disk if the file were truncated instead.
        Files.delete(file);
        Files.write(file, bytes);
        Map<String, INDArray> arrays;
        try {
            arrays = NumpyFiles.readNpz(file);
        } catch (IOException | ND4JIllegalStateException e) {
            if (!e.getMessage().contains(file.toString())) {
                throw e;
            }
            return;
        }
        for (INDArray array : arrays.values()) {
            NumpyFiles.toNpy(array).close();
        }
    }
}

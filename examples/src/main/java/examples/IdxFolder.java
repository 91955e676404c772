package examples;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** A folder of 28 by 28 images in ten classes, in the IDX files of MNIST and Fashion-MNIST. */
public final class IdxFolder {
    public static final int SIDE = 28;
    public static final int CLASSES = 10;

    private static final int PIXELS = SIDE * SIDE;
    private static final int IMAGES_MAGIC = 2051;
    private static final int LABELS_MAGIC = 2049;

    private final Path folder;

    public IdxFolder(Path folder) {
        this.folder = folder;
    }

    public List<DataSet> training(int batchSize) throws IOException {
        return batches("train", batchSize);
    }

    public List<DataSet> test(int batchSize) throws IOException {
        return batches("{t10k,test}", batchSize);
    }

    private List<DataSet> batches(String part, int batchSize) throws IOException {
        Path imageFile = find("*" + part + "-images?idx3-ubyte{,.gz}");
        Path labelFile = find("*" + part + "-labels?idx1-ubyte{,.gz}");
        try (DataInputStream images = open(imageFile); DataInputStream labels = open(labelFile)) {
            expect(imageFile, "magic number", images.readInt(), IMAGES_MAGIC);
            int count = images.readInt();
            if (count < 1) {
                throw new IOException(imageFile + " holds no images");
            }
            expect(imageFile, "height", images.readInt(), SIDE);
            expect(imageFile, "width", images.readInt(), SIDE);
            expect(labelFile, "magic number", labels.readInt(), LABELS_MAGIC);
            expect(labelFile, "count", labels.readInt(), count);

            List<DataSet> batches = new ArrayList<>();
            for (int left = count; left > 0; left -= batchSize) {
                batches.add(readBatch(images, labels, Math.min(batchSize, left)));
            }
            return batches;
        } catch (EOFException e) {
            throw new IOException(imageFile + " or " + labelFile + " is cut short", e);
        }
    }

    /** Pixels are scaled to [0, 1], and labels are one-hot. */
    private DataSet readBatch(DataInputStream images, DataInputStream labels, int size)
            throws IOException {
        float[][] features = new float[size][PIXELS];
        float[][] classes = new float[size][CLASSES];
        byte[] image = new byte[PIXELS];
        for (int row = 0; row < size; row++) {
            images.readFully(image);
            for (int pixel = 0; pixel < PIXELS; pixel++) {
                features[row][pixel] = Byte.toUnsignedInt(image[pixel]) / 255f;
            }
            int label = labels.readUnsignedByte();
            if (label >= CLASSES) {
                throw new IOException(folder + " has the label " + label + ", expected 0 to 9");
            }
            classes[row][label] = 1;
        }
        return new DataSet(Nd4j.createFromArray(features), Nd4j.createFromArray(classes));
    }

    private Path find(String pattern) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new IOException(folder + " is not a folder");
        }
        List<Path> matches = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, pattern)) {
            files.forEach(matches::add);
        }
        return matches.stream().sorted().findFirst()
                .orElseThrow(() -> new IOException(folder + " has no file named " + pattern));
    }

    private static DataInputStream open(Path file) throws IOException {
        InputStream bytes = Files.newInputStream(file);
        boolean compressed = file.toString().endsWith(".gz");
        return new DataInputStream(
                new BufferedInputStream(compressed ? new GZIPInputStream(bytes) : bytes));
    }

    private static void expect(Path file, String field, int got, int expected) throws IOException {
        if (got != expected) {
            throw new IOException(file + ": the " + field + " is " + got + ", not " + expected);
        }
    }
}

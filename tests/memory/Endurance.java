import dev.nd4c.Devices;
import dev.nd4c.jni.Native;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** Long runs that must not make the process grow. Usage: Endurance JOB COUNT. See endurance.sh. */
public final class Endurance {
    private static final double MEGABYTE = 1e6;
    private static final int SAMPLES = 12;
    private static final int RELEASE_MILLISECONDS = 50;
    private static final int ARRAY_BYTES = 64 << 20;

    private Endurance() {
    }

    private interface Round {
        void run(int number) throws Exception;
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        require(Nd4j.ones(2).sumNumber().intValue() == 2, "a wrong sum");
        switch (args[0]) {
            case "steps":
                watch(count, training());
                break;
            case "shapes":
                watch(count, Endurance::serveNewShape);
                break;
            case "threads":
                watch(count, Endurance::sumOnNewThread);
                break;
            case "swings":
                swing(count);
                break;
            case "garbage":
                dropArrays(count);
                break;
            case "arrays":
                keepSmallArrays(count, index -> smallZeros().putScalar(0, index));
                break;
            case "results":
                keepSmallArrays(count, smallZeros()::add);
                break;
            case "exit":
                exitWhileBusy(count);
                break;
            default:
                throw new IllegalArgumentException(args[0]);
        }
    }

    /** Compares the medians of the second and the last quarter. The first fills the caches. */
    private static void watch(int count, Round round) throws Exception {
        double[] resident = new double[SAMPLES];
        double[] inArrays = new double[SAMPLES];
        for (int sample = 0; sample < SAMPLES; sample++) {
            for (int number = count * sample / SAMPLES; number < count * (sample + 1) / SAMPLES;
                    number++) {
                round.run(number);
            }
            System.gc();
            Thread.sleep(RELEASE_MILLISECONDS);
            resident[sample] = status("VmRSS");
            inArrays[sample] = Native.memoryInUse() / MEGABYTE;
        }
        boolean flat = isFlat("resident", resident, 4) & isFlat("in arrays", inArrays, 1);
        System.out.println((flat ? "flat on " : "growing on ") + Devices.current());
    }

    private static boolean isFlat(String name, double[] samples, double megabytes) {
        double early = median(samples, SAMPLES / 4);
        double late = median(samples, SAMPLES - SAMPLES / 4);
        System.out.printf(Locale.ROOT, "%s: %.1f MB, then %.1f MB%n", name, early, late);
        return late - early < megabytes;
    }

    private static double median(double[] samples, int first) {
        return Arrays.stream(samples, first, first + SAMPLES / 4).sorted().toArray()[SAMPLES / 8];
    }

    private static double status(String key) throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(each -> each.startsWith(key)).findFirst().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) * 1024 / MEGABYTE;
    }

    private static Round training() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1).updater(new Adam()).list()
                .layer(new ConvolutionLayer.Builder(3, 3).nOut(4).activation(Activation.RELU)
                        .build())
                .layer(new OutputLayer.Builder().nOut(4).activation(Activation.SOFTMAX).build())
                .setInputType(InputType.convolutional(6, 6, 2)).build());
        network.init();
        INDArray images = Nd4j.rand(DataType.FLOAT, 4, 2, 6, 6);
        INDArray labels = Nd4j.eye(4);
        return number -> {
            network.fit(new DataSet(images.dup(), labels));
            require(Double.isFinite(network.score()), "a loss of " + network.score());
        };
    }

    /** Sizes stay within one range, and no three of them come together twice. */
    private static void serveNewShape(int number) {
        int height = 2 + number % 29;
        int width = 2 + number % 31;
        int channels = 1 + number % 23;
        try (MemoryWorkspace request = Nd4j.getWorkspaceManager().getAndActivateWorkspace()) {
            INDArray image = Nd4j.ones(DataType.FLOAT, 1, height, width, channels);
            INDArray weights = Nd4j.ones(DataType.FLOAT, 2, 2, channels, 3);
            INDArray features = Nd4j.exec(DynamicCustomOp.builder("conv2d")
                    .addInputs(image, weights).addIntegerArguments(2, 2, 1, 1, 0, 0, 1, 1, 0, 1)
                    .build())[0].reshape(-1, 3);
            double sum = features.mmul(Nd4j.ones(DataType.FLOAT, 3, 2)).sum(1).getDouble(0);
            require(sum == 24 * channels, "a sum of " + sum);
        }
    }

    /** The sum is large enough for a team, and the last op stays queued. */
    private static void sumOnNewThread(int number) throws Exception {
        FutureTask<INDArray> task = new FutureTask<>(() -> {
            try (INDArray ones = Nd4j.ones(DataType.FLOAT, 1 << 18)) {
                return Nd4j.valueArrayOf(5000, ones.sumNumber().doubleValue()).addi(number);
            }
        });
        new Thread(task).start();
        try (INDArray result = task.get()) {
            require(result.getInt(0) == (1 << 18) + number, "a wrong sum");
        }
    }

    /** Use rises and falls by a gigabyte, as in training a large network, with no garbage. */
    private static void swing(int count) {
        INDArray[] arrays = new INDArray[(1 << 30) / ARRAY_BYTES];
        for (int round = 0; round < count; round++) {
            System.out.println("round " + round);
            Arrays.setAll(arrays, index -> Nd4j.create(DataType.INT8, ARRAY_BYTES).putScalar(0, 1));
            Arrays.stream(arrays).forEach(INDArray::close);
        }
    }

    private static void dropArrays(int count) {
        for (int index = 0; index < count; index++) {
            Nd4j.create(DataType.INT8, ARRAY_BYTES / 4).putScalar(0, 1);
        }
        System.out.println("dropped");
    }

    private static INDArray smallZeros() {
        return Nd4j.create(DataType.FLOAT, 16);
    }

    private static void keepSmallArrays(int count, IntFunction<INDArray> maker) throws IOException {
        double before = status("VmRSS");
        long start = System.nanoTime();
        INDArray[] kept = new INDArray[count];
        Arrays.setAll(kept, maker);
        System.out.printf(Locale.ROOT, "%.2f s, from %.0f MB to %.0f MB%n",
                (System.nanoTime() - start) / 1e9, before, status("VmHWM"));
        for (int index = 0; index < count; index++) {
            require(kept[index].getInt(0) == index, "a wrong element");
        }
    }

    /** Leaves its own work queued, and other threads in the middle of theirs. */
    private static void exitWhileBusy(int threads) throws Exception {
        INDArray ones = Nd4j.ones(DataType.FLOAT, 300, 300);
        for (int thread = 0; thread < threads; thread++) {
            FutureTask<Double> first = new FutureTask<>(() -> ones.mmul(ones).getDouble(0));
            Thread worker = new Thread(() -> {
                first.run();
                while (true) {
                    ones.mmul(ones).addi(1).getDouble(0);
                }
            });
            worker.setDaemon(true);
            worker.start();
            require(first.get() == 300, "a wrong product");
        }
        ones.mmul(ones).addi(1);
        System.out.println("leaving");
    }

    private static void require(boolean holds, String fault) {
        if (!holds) {
            throw new AssertionError(fault);
        }
    }
}

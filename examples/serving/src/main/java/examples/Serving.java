package examples;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.parallelism.ParallelInference;
import org.deeplearning4j.parallelism.inference.InferenceMode;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/** Trains LeNet briefly, then answers many threads' single images through ParallelInference. */
public final class Serving {
    private static final int CLIENTS = 8;
    private static final int EPOCHS = 2;
    private static final int REQUESTS = 2000;

    private Serving() {
    }

    private static void serve(ParallelInference server, List<DataSet> images)
            throws InterruptedException, ExecutionException {
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        List<Future<INDArray>> answers = new ArrayList<>();
        long start = System.nanoTime();
        for (int request = 0; request < REQUESTS; request++) {
            INDArray image = images.get(request % images.size()).getFeatures();
            answers.add(clients.submit(() -> server.output(image)));
        }
        clients.shutdown();

        Evaluation evaluation = new Evaluation(IdxFolder.CLASSES);
        for (int request = 0; request < REQUESTS; request++) {
            INDArray label = images.get(request % images.size()).getLabels();
            evaluation.eval(label, answers.get(request).get());
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        System.out.printf("%,d requests from %d threads  %,.0f a second  test accuracy %.1f%%%n",
                REQUESTS, CLIENTS, REQUESTS / seconds, 100 * evaluation.accuracy());
    }

    /** Takes a folder of IDX files. */
    public static void main(String[] arguments)
            throws IOException, InterruptedException, ExecutionException {
        IdxFolder data = new IdxFolder(Path.of(arguments[0]));
        List<DataSet> training = data.training(LeNet.BATCH_SIZE);
        MultiLayerNetwork network = LeNet.create();
        for (int epoch = 0; epoch < EPOCHS; epoch++) {
            training.forEach(network::fit);
        }

        ParallelInference server = new ParallelInference.Builder(network)
                .inferenceMode(InferenceMode.BATCHED).batchLimit(CLIENTS).workers(2).build();
        try {
            serve(server, data.test(1));
        } finally {
            server.shutdown();
        }
    }
}

package bench;

import examples.IdxFolder;
import examples.LeNet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Scanner;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.dataset.DataSet;

/** Answers the requests of bench/lenet.py with DL4J, on the backend that is on the class path. */
public final class LeNetContender {
    private final List<DataSet> training;
    private final List<DataSet> test;
    private final DataSet[] fullBatches;

    private LeNetContender(IdxFolder data) throws IOException {
        training = data.training(LeNet.BATCH_SIZE);
        test = data.test(LeNet.BATCH_SIZE);
        fullBatches = training.stream()
                .filter(batch -> batch.numExamples() == LeNet.BATCH_SIZE)
                .toArray(DataSet[]::new);
    }

    private double accuracyAfter(int epochs) {
        MultiLayerNetwork network = LeNet.create();
        for (int epoch = 0; epoch < epochs; epoch++) {
            training.forEach(network::fit);
        }
        return LeNet.accuracy(network, test);
    }

    private double millisecondsPerStep(MultiLayerNetwork network, double seconds) {
        long start = System.nanoTime();
        int steps = 0;
        do {
            network.fit(fullBatches[steps++ % fullBatches.length]);
        } while (System.nanoTime() - start < seconds * 1e9);
        // The read waits for any work that the backend has put off.
        if (!Double.isFinite(network.params().getDouble(0))) {
            throw new IllegalStateException("The training diverged");
        }
        return (System.nanoTime() - start) / 1e6 / steps;
    }

    public static void main(String[] arguments) throws IOException {
        LeNetContender contender = new LeNetContender(new IdxFolder(Path.of(arguments[0])));
        MultiLayerNetwork timed = LeNet.create();
        Scanner requests = new Scanner(System.in);
        while (requests.hasNext()) {
            double answer = requests.next().equals("accuracy")
                    ? contender.accuracyAfter(Integer.parseInt(requests.next()))
                    : contender.millisecondsPerStep(timed, Double.parseDouble(requests.next()));
            System.out.println("answer " + answer);
        }
    }
}

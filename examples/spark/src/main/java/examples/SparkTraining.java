package examples;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.deeplearning4j.spark.api.RDDTrainingApproach;
import org.deeplearning4j.spark.impl.multilayer.SparkDl4jMultiLayer;
import org.deeplearning4j.spark.impl.paramavg.ParameterAveragingTrainingMaster;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Trains LeNet on Spark by averaging parameters. Spark's own settings name the cluster. */
public final class SparkTraining {
    private static final int BATCH_SIZE = 32;
    private static final int EPOCHS = 3;

    private SparkTraining() {
    }

    private static String describeProcess() {
        return "Process " + ProcessHandle.current().pid() + " runs on "
                + Nd4j.getBackend().getClass().getSimpleName();
    }

    private static void train(JavaSparkContext spark, IdxFolder data) throws IOException {
        JavaRDD<DataSet> training = spark.parallelize(data.training(BATCH_SIZE));
        JavaRDD<DataSet> test = spark.parallelize(data.test(BATCH_SIZE));
        List<String> executors = training.map(batch -> describeProcess()).distinct().collect();
        System.out.println("Driver: " + describeProcess());
        executors.forEach(executor -> System.out.println("Executor: " + executor));

        SparkDl4jMultiLayer network = new SparkDl4jMultiLayer(spark, LeNet.create(),
                new ParameterAveragingTrainingMaster.Builder(BATCH_SIZE)
                        .batchSizePerWorker(BATCH_SIZE)
                        .averagingFrequency(13)
                        .rddTrainingApproach(RDDTrainingApproach.Direct)
                        .rngSeed(123)
                        .build());
        for (int epoch = 1; epoch <= EPOCHS; epoch++) {
            network.fit(training);
            Evaluation evaluation = network.evaluate(test);
            System.out.printf("epoch %d/%d  loss %.3f  test accuracy %.1f%%%n",
                    epoch, EPOCHS, network.getScore(), 100 * evaluation.accuracy());
        }
    }

    /** Takes a folder of IDX files, which only the driver reads. */
    public static void main(String[] arguments) throws IOException {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("LeNet"))) {
            train(spark, new IdxFolder(Path.of(arguments[0])));
        }
    }
}

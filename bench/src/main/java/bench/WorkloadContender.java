package bench;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Scanner;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Answers the requests of bench/comparison.py, on the backend that is on the class path. */
abstract class WorkloadContender {
    private static final long SEED = 119;

    private Supplier<INDArray[]> workload;
    private LongSupplier clock;

    /** Makes a workload's inputs, which must not be closeable, and gives the call to time. */
    abstract Supplier<INDArray[]> prepare(String description);

    /** Reading an element waits for any work that the backend has put off. */
    private static void readAndClose(INDArray[] results) {
        for (INDArray result : results) {
            if (!result.isEmpty() && !result.isS()) {
                result.getDouble(0L);
            }
        }
        for (INDArray result : results) {
            if (!result.isEmpty() && result.closeable()) {
                result.close();
            }
        }
    }

    /** What is compared of a result. */
    String summary(INDArray result) {
        return Checksum.of(result);
    }

    private String summaries(String description) {
        workload = prepare(description);
        Nd4j.getRandom().setSeed(SEED);
        INDArray[] results = workload.get();
        String answer = Arrays.stream(results).map(this::summary).collect(Collectors.joining(" "));
        readAndClose(results);
        return answer;
    }

    /** The clock is read between ever longer runs of calls, since it can cost more than one. */
    private double microsecondsPerCall(double seconds) {
        long start = clock.getAsLong();
        long calls = 0;
        long elapsed;
        do {
            for (long goal = calls + calls / 4 + 1; calls < goal; calls++) {
                readAndClose(workload.get());
            }
            elapsed = clock.getAsLong() - start;
        } while (elapsed < seconds * 1e9);
        return elapsed / 1e3 / calls;
    }

    /** For `steps COUNT WORKLOAD`, which makes no summary, since that would take memory. */
    private String repeat(String[] countAndWorkload) {
        workload = prepare(countAndWorkload[1]);
        for (int left = Integer.parseInt(countAndWorkload[0]); left > 0; left--) {
            readAndClose(workload.get());
        }
        return "done";
    }

    String answer(String request, String argument) {
        switch (request) {
            case "prepare":
                return summaries(argument);
            case "steps":
                return repeat(argument.split(" ", 2));
            default:
                return String.valueOf(microsecondsPerCall(Double.parseDouble(argument)));
        }
    }

    final void serve(String clockName) {
        clock = clockName.equals("cpu")
                ? ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime
                : System::nanoTime;
        Scanner requests = new Scanner(System.in);
        while (requests.hasNext()) {
            String reply;
            try {
                reply = "answer " + answer(requests.next(), requests.nextLine().strip());
            } catch (RuntimeException failure) {
                Throwable cause = failure;
                while (cause.getCause() != null) {
                    cause = cause.getCause();
                }
                reply = "refusal " + cause.toString().replace('\n', ' ');
            }
            // Stock's native code may have left a line unfinished.
            System.out.println("\n" + reply);
        }
    }
}

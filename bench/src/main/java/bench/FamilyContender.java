package bench;

import java.util.function.Supplier;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Runs the calls of {@link Families}. A workload is `SIDE LAYOUT CALL`; `list` names the calls. */
public final class FamilyContender extends WorkloadContender {
    private String form = "";
    private Families families;

    @Override
    Supplier<INDArray[]> prepare(String description) {
        String[] words = description.split(" ", 3);
        if (!form.equals(words[0] + words[1])) {
            form = words[0] + words[1];
            families = new Families(Integer.parseInt(words[0]), words[1].equals("strided"));
        }
        families.reset();
        Supplier<INDArray> call = families.calls().get(words[2]);
        return () -> new INDArray[] {call.get()};
    }

    @Override
    String answer(String request, String argument) {
        return request.equals("list")
                ? String.join(";", new Families(2, false).calls().keySet())
                : super.answer(request, argument);
    }

    public static void main(String[] arguments) {
        new FamilyContender().serve(arguments[0]);
    }
}

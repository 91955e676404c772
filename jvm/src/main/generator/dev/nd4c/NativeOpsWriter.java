package dev.nd4c;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Set;
import java.util.stream.Collectors;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;

/**
 * Writes Nd4cNativeOps while the backend compiles. That class passes each of the 250 methods of
 * NativeOps to DeviceQueries. A dynamic proxy could too, but making it slows the start.
 */
@SupportedAnnotationTypes("*")
public final class NativeOpsWriter extends AbstractProcessor {
    private static final String INTERFACE = "org.nd4j.nativeblas.NativeOps";

    private boolean written;

    @Override
    public SourceVersion getSupportedSourceVersion() {
        return SourceVersion.latestSupported();
    }

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
        if (written) {
            return false;
        }
        written = true;
        TypeElement type = processingEnv.getElementUtils().getTypeElement(INTERFACE);
        String methods = ElementFilter.methodsIn(type.getEnclosedElements()).stream()
                .map(NativeOpsWriter::forward).collect(Collectors.joining());
        try (Writer source =
                processingEnv.getFiler().createSourceFile("dev.nd4c.Nd4cNativeOps").openWriter()) {
            source.write("package dev.nd4c;\n\nfinal class Nd4cNativeOps implements " + INTERFACE
                    + " {\n" + methods + "}\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return false;
    }

    private static String forward(ExecutableElement method) {
        String parameters = method.getParameters().stream()
                .map(each -> each.asType() + " " + each).collect(Collectors.joining(", "));
        String arguments = method.getParameters().stream()
                .map(VariableElement::toString).collect(Collectors.joining(", "));
        String result = method.getReturnType().getKind() == TypeKind.VOID ? ""
                : "return (" + method.getReturnType() + ") ";
        return String.format(
                "    public %s %s(%s) { %sDeviceQueries.answer(\"%2$s\", new Object[] {%s}); }%n",
                method.getReturnType(), method.getSimpleName(), parameters, result, arguments);
    }
}

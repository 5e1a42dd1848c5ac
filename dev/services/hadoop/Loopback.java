import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * An agent that keeps a JVM's servers on loopback, as several of Hadoop's and Tez's have no setting for that.
 * It changes the one method through which the JDK binds its sockets.
 */
public final class Loopback {
  /** Its argument is the file that {@link Patch} wrote. */
  public static void premain(String patched, Instrumentation jvm) throws Exception {
    jvm.redefineClasses(new ClassDefinition(Class.forName("sun.nio.ch.Net"), Files.readAllBytes(Path.of(patched))));
  }

  /** Writes this JDK's class, changed, to a file. It runs once for a cluster, so that its JVMs start quickly. */
  public static final class Patch implements CodeTransform {
    private static final ClassDesc ADDRESS = ClassDesc.of("java.net.InetAddress");
    private boolean applied;

    public static void main(String[] args) throws Exception {
      Patch patch = new Patch();
      ClassFile files = ClassFile.of();
      try (InputStream original = Object.class.getResourceAsStream("/sun/nio/ch/Net.class")) {
        Files.write(Path.of(args[0]), files.transformClass(files.parse(original.readAllBytes()), ClassTransform.transformingMethodBodies(patch)));
      }
      if (!patch.applied) {
        throw new IllegalStateException("this JDK binds its sockets in another way");
      }
    }

    /** The last two arguments of bind0 are an address and a port. */
    @Override
    public void accept(CodeBuilder code, CodeElement element) {
      if (element instanceof InvokeInstruction call && call.name().equalsString("bind0")) {
        code.swap().dup().invokevirtual(ADDRESS, "isAnyLocalAddress", MethodTypeDesc.of(ConstantDescs.CD_boolean))
            .ifThen(any -> any.pop().invokestatic(ADDRESS, "getLoopbackAddress", MethodTypeDesc.of(ADDRESS)))
            .swap();
        applied = true;
      }
      code.with(element);
    }
  }
}

import java.io.IOException;
import java.net.Socket;
import java.util.List;
import org.apache.spark.deploy.master.Master;
import org.apache.spark.deploy.worker.Worker;

/** Runs a Spark master and two workers of one core each, which start an executor each for every application. */
public final class Standalone {
  public static void main(String[] args) {
    String port = args[0];
    String webPort = args[1];
    new Thread(() -> Master.main(new String[] {"--host", "127.0.0.1", "--port", port, "--webui-port", webPort})).start();
    // They are two hosts to Spark, which speculates only on another host.
    for (String host : List.of("127.0.0.1", "127.0.0.2")) {
      new Thread(() -> {
        awaitMaster(Integer.parseInt(webPort));
        Worker.main(new String[] {
          "--host", host, "--webui-port", "0", "--cores", "1", "--memory", "8g", "--work-dir", "work-" + host, "spark://127.0.0.1:" + port
        });
      }).start();
    }
  }

  /** A worker that misses its master tries again only after ten seconds. */
  private static void awaitMaster(int port) {
    while (true) {
      try {
        Thread.sleep(50);
        new Socket("127.0.0.1", port).close();
        return;
      } catch (IOException | InterruptedException notYet) {
        // The master is still starting.
      }
    }
  }
}

package weir.bridge;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileUtil;
import weir.bridge.mapreduce.MapReduceEngine;
import weir.bridge.spark.SparkEngine;
import weir.bridge.tez.TezEngine;

/** The JVM beside the Go driver. It runs the driver's jobs until the driver hangs up or dies, and then kills them. */
public final class Main {
  private static final int SESSION = 0;
  private static final int PATIENCE_SECONDS = 20;

  private final Driver driver;
  private final Settings settings;
  private final Map<Integer, Job> jobs = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile Engine engine;
  private volatile Access access;

  private Main(Driver driver) throws IOException {
    this.driver = driver;
    driver.readKind();
    settings = new Settings(driver.readBody());
  }

  /** The one argument names the engine. */
  public static void main(String[] args) throws IOException {
    Main main = new Main(new Driver());
    try {
      main.start(SESSION, () -> main.open(args[0]));
      main.serve();
    } finally {
      main.close();
      System.exit(0);
    }
  }

  private Void open(String name) throws Exception {
    // Only the classes of the engine in use can be loaded.
    switch (name) {
      case "spark":
        engine = SparkEngine.open(settings);
        break;
      case "hadoop":
        engine = MapReduceEngine.open(settings);
        break;
      default:
        engine = TezEngine.open(settings);
    }
    access = new Access(settings, engine);
    driver.send(Frame.READY, new Frame.Body().putInt(SESSION).putInt(engine.slots()).putText(engine.sharedFolder()));
    return null;
  }

  private void serve() throws IOException {
    for (int kind; (kind = driver.readKind()) >= 0; ) {
      Frame.Fields fields = driver.readBody();
      if (kind == Frame.RUN) {
        Job job = new Job(fields, driver);
        jobs.put(job.number, job);
        start(job.number, () -> run(job));
      } else if (kind == Frame.KILL) {
        Job job = jobs.get(fields.getInt());
        if (job != null) {
          job.kill();
        }
      }
    }
  }

  private Void run(Job job) throws Exception {
    try {
      Task.locate(job.tasks, engine.configuration());
      engine.run(job, access.encoded);
    } finally {
      jobs.remove(job.number);
    }
    driver.send(Frame.DONE, new Frame.Body().putInt(job.number));
    return null;
  }

  private void start(int number, Callable<Void> work) {
    threads.submit(() -> {
      try {
        work.call();
      } catch (Throwable e) {
        e.printStackTrace();
        byte[] fromWorker = e instanceof TaskFailure ? ((TaskFailure) e).fromWorker : new byte[0];
        driver.send(Frame.FAILED, new Frame.Body().putInt(number).putText(describe(e)).putRaw(fromWorker));
      }
      return null;
    });
  }

  private static String describe(Throwable e) {
    boolean speaksForItself = e.getMessage() != null && !(e instanceof Error) && !(e instanceof RuntimeException);
    return speaksForItself ? e.getMessage() : e.toString();
  }

  private void close() {
    jobs.values().forEach(Job::kill);
    threads.shutdown();
    try {
      threads.awaitTermination(PATIENCE_SECONDS, TimeUnit.SECONDS);
      if (access != null) {
        access.close();
      }
      if (engine != null) {
        engine.close();
      }
    } catch (Exception e) {
      e.printStackTrace();
    }
    // A driver that was killed cannot do it. Spark needs the jar until it has stopped, and no longer.
    FileUtil.fullyDelete(settings.folder);
  }
}

package weir.bridge.spark;

import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.ExceptionFailure;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.util.CollectionAccumulator;
import scala.Tuple2;
import weir.bridge.Engine;
import weir.bridge.Job;
import weir.bridge.Settings;
import weir.bridge.TaskFailure;
import weir.bridge.yarn.ResourceManager;

/** A Spark application, in which each job is one Spark job. */
public final class SparkEngine implements Engine {
  private static final int CONNECT_MILLIS = 10_000;
  private static final int POLL_MILLIS = 100;

  private final JavaSparkContext spark;
  private final long memory;

  public static Engine open(Settings settings) throws Exception {
    return new SparkEngine(settings);
  }

  private SparkEngine(Settings settings) throws Exception {
    SparkConf conf = new SparkConf();
    settings.properties.forEach((key, value) -> conf.set(key.startsWith("spark.") ? key : "spark.hadoop." + key, value));
    // Blocks are dense, and compressing them would double the time of a shuffle on a fast network.
    conf.setIfMissing("spark.shuffle.compress", "false").setIfMissing("spark.shuffle.spill.compress", "false");
    conf.set("spark.ui.showConsoleProgress", "false");
    requireCluster(conf, settings);
    memory = Executors.reserve(conf, settings.memory);
    spark = new JavaSparkContext(conf);
    spark.addFile(new File(settings.folder, Settings.WORKER).getPath());
  }

  /** Fails at once where Spark would run locally, or try for minutes. */
  private static void requireCluster(SparkConf conf, Settings settings) throws Exception {
    String master = conf.get("spark.master", "local");
    if (master.startsWith("local") && !settings.properties.containsKey("spark.master")) {
      throw new IOException("no Spark cluster is configured: set spark.master in spark-defaults.conf, or with -D spark.master=URL");
    }
    if (master.equals("yarn")) {
      Configuration hadoop = new Configuration();
      for (Tuple2<String, String> entry : conf.getAllWithPrefix("spark.hadoop.")) {
        hadoop.set(entry._1(), entry._2());
      }
      ResourceManager.nodes(hadoop);
    }
    if (master.startsWith("spark://")) {
      IOException failure = null;
      for (String address : master.substring("spark://".length()).split(",")) {
        try (Socket socket = new Socket()) {
          URI url = URI.create("spark://" + address);
          socket.connect(new InetSocketAddress(url.getHost(), url.getPort()), CONNECT_MILLIS);
          return;
        } catch (IOException | IllegalArgumentException e) {
          failure = new IOException("the Spark master " + master + " cannot be reached: " + e.getMessage(), e);
        }
      }
      throw failure;
    }
  }

  @Override
  public Configuration configuration() {
    return spark.hadoopConfiguration();
  }

  @Override
  public int slots() throws InterruptedException {
    Executors.await(spark);
    return Executors.slots(spark);
  }

  @Override
  public void run(Job job, byte[] access) throws Exception {
    // Local properties belong to the thread, which may have run another job.
    spark.sc().setLocalProperties(new Properties());
    job.properties.forEach(spark::setLocalProperty);
    spark.setJobGroup("weir-" + job.number, job.name, true);
    CollectionAccumulator<byte[]> outcomes = spark.sc().collectionAccumulator();
    Counters counters = new Counters();
    spark.sc().register(counters, "weir");

    List<JavaPairRDD<byte[], byte[]>> shuffles = new ArrayList<>();
    List<RDD<Tuple2<byte[], byte[]>>> ends = new ArrayList<>();
    for (int s = 0; s < job.graph.stages.size(); s++) {
      spark.setCallSite(job.graph.stages.get(s).name);
      StageRdd stage = new StageRdd(spark, job, s, shuffles, access, memory, outcomes, counters);
      shuffles.add(job.graph.sends(s) ? Shuffles.shuffle(stage, job.graph, s) : null);
      if (!job.graph.sends(s)) {
        ends.add(stage);
      }
    }
    Watcher watcher = new Watcher(job.number);
    spark.sc().addSparkListener(watcher);
    try {
      await(job, ends.stream().reduce(RDD::union).get().toJavaRDD().countAsync(), outcomes, watcher);
    } finally {
      spark.sc().removeSparkListener(watcher);
    }
  }

  private void await(Job job, JavaFutureAction<Long> action, CollectionAccumulator<byte[]> outcomes, Watcher watcher) throws Exception {
    try {
      int id = action.jobIds().get(0);
      String url = spark.sc().uiWebUrl().isDefined() ? spark.sc().uiWebUrl().get() + "/jobs/job/?id=" + id : "";
      job.started(spark.sc().applicationId() + "/" + id, url);
      for (boolean done = false; !done; ) {
        job.pause(0);
        if (watcher.permanent != null) {
          throw watcher.permanent;
        }
        done = awaitBriefly(action);
        for (byte[] outcome : drain(outcomes)) {
          job.reported(outcome);
        }
      }
    } finally {
      action.cancel(true);
    }
  }

  private static boolean awaitBriefly(JavaFutureAction<Long> action) throws Exception {
    try {
      action.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException e) {
      StageRdd.Failed failed = StageRdd.Failed.in(e);
      // The lines after the first are an executor's stack.
      throw failed != null ? failed.failure() : new IOException(String.valueOf(e.getCause().getMessage()).split("\n")[0], e);
    }
  }

  /** Spark adds to it only for attempts that succeed, and holds its lock meanwhile. */
  private static List<byte[]> drain(CollectionAccumulator<byte[]> outcomes) {
    synchronized (outcomes) {
      List<byte[]> taken = outcomes.value();
      outcomes.reset();
      return taken;
    }
  }

  @Override
  public void close() {
    spark.stop();
  }

  /** Learns of a failure that is not worth the retries that Spark would make. */
  private static final class Watcher extends SparkListener {
    private final int job;
    volatile TaskFailure permanent;

    Watcher(int job) {
      this.job = job;
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd end) {
      if (end.reason() instanceof ExceptionFailure && ((ExceptionFailure) end.reason()).exception().isDefined()) {
        StageRdd.Failed failed = StageRdd.Failed.in(((ExceptionFailure) end.reason()).exception().get());
        if (failed != null && failed.job == job && failed.failure().isPermanent()) {
          permanent = failed.failure();
        }
      }
    }
  }
}

package weir.bridge.spark;

import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** How many workers Spark's executors hold, and how much memory each has. */
final class Executors {
  private static final String OVERHEAD = "spark.executor.memoryOverhead";
  /** What Spark itself allows a JVM beside its heap, at the least. */
  private static final long JVM_MB = 384;
  private static final long DEFAULT_MB = 1024;
  private static final long LEAST_MB = 64;
  /** A guess at what dynamic allocation gets if it has no limit. */
  private static final int UNLIMITED_EXECUTORS = 100;
  private static final int ROUND_MILLIS = 250;
  private static final int MOST_ROUNDS = 40;

  private Executors() {}

  /**
   * Makes room for workers in the executors' containers, unless the overhead is set, and returns each worker's bytes.
   * It returns 0 if there are no containers and nothing is wanted.
   */
  static long reserve(SparkConf conf, long wanted) {
    String master = conf.get("spark.master");
    if (!master.equals("yarn") && !master.startsWith("k8s:")) {
      return wanted;
    }
    long workers = workersEach(conf, 1);
    long jvm = Math.max(JVM_MB, conf.getSizeAsMb("spark.executor.memory", "1g") / 10);
    conf.setIfMissing(OVERHEAD, jvm + workers * (wanted > 0 ? (wanted >> 20) + 1 : DEFAULT_MB) + "m");
    long room = Math.max(LEAST_MB, (conf.getSizeAsMb(OVERHEAD) - jvm) / workers) << 20;
    return wanted > 0 ? Math.min(wanted, room) : room;
  }

  /** Gives the workers of an executor without a container as much as its heap, between them. */
  static long shareOfHeap(SparkConf conf) {
    Runtime runtime = Runtime.getRuntime();
    return Math.max(JVM_MB << 20, runtime.maxMemory() / workersEach(conf, runtime.availableProcessors()));
  }

  /** Returns the executor's local folders, from where Spark looks for them. Its own method differs between releases. */
  static String[] disks(SparkConf conf) {
    for (String variable : new String[] {"LOCAL_DIRS", "SPARK_EXECUTOR_DIRS", "SPARK_LOCAL_DIRS"}) {
      if (System.getenv(variable) != null) {
        return System.getenv(variable).split("[,:]");
      }
    }
    return conf.get("spark.local.dir", System.getProperty("java.io.tmpdir")).split(",");
  }

  /** A standalone cluster gives all that it has, which shows only as the executors arrive. */
  static void await(JavaSparkContext spark) throws InterruptedException {
    if (!spark.master().startsWith("spark://") || spark.getConf().contains("spark.cores.max") || isDynamic(spark.getConf())) {
      return;
    }
    // The driver is the first.
    for (int round = 0, before = 1; round < MOST_ROUNDS; round++) {
      Thread.sleep(ROUND_MILLIS);
      int now = spark.sc().statusTracker().getExecutorInfos().length;
      if (now > 1 && now == before) {
        return;
      }
      before = now;
    }
  }

  private static boolean isDynamic(SparkConf conf) {
    return conf.getBoolean("spark.dynamicAllocation.enabled", false);
  }

  /** Executors may not have registered yet, so what the configuration asks for counts too. */
  static int slots(JavaSparkContext spark) {
    SparkConf conf = spark.getConf();
    int cpus = conf.getInt("spark.task.cpus", 1);
    int executors = Math.max(conf.getInt("spark.executor.instances", 0),
        isDynamic(conf) ? conf.getInt("spark.dynamicAllocation.maxExecutors", UNLIMITED_EXECUTORS) : 0);
    long asked = Math.max((long) executors * workersEach(conf, 1), conf.getInt("spark.cores.max", 0) / cpus);
    return (int) Math.max(1, Math.max(spark.defaultParallelism() / cpus, Math.min(asked, Short.MAX_VALUE)));
  }

  private static int workersEach(SparkConf conf, int defaultCores) {
    return Math.max(1, conf.getInt("spark.executor.cores", defaultCores) / conf.getInt("spark.task.cpus", 1));
  }
}

package weir.bridge;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;

/**
 * What lets workers into the user's stores: the driver's secrets, and HDFS's configuration and delegation tokens.
 * The tokens are the session's own, so that they work alike on every engine.
 */
final class Access {
  private static final Pattern FOR_HDFS =
      Pattern.compile("dfs\\..*|fs\\.(default|permissions).*|hadoop\\.(security\\.(authentication|token\\..*)|rpc\\.protection)");
  private static final long RENEWAL_MINUTES = 30;

  final byte[] encoded;
  private final Configuration configuration;
  private final Credentials tokens = new Credentials();
  private final ScheduledExecutorService renewer = Executors.newSingleThreadScheduledExecutor();

  Access(Settings settings, Engine engine) throws IOException {
    configuration = new Configuration(engine.configuration());
    configuration.addResource("hdfs-site.xml");
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    ByteArrayOutputStream tokenFile = new ByteArrayOutputStream();
    if (UserGroupInformation.isSecurityEnabled()) {
      List<String> urls = new ArrayList<>(settings.fileSystems);
      urls.add(engine.sharedFolder());
      urls.removeIf(String::isEmpty);
      for (String url : urls) {
        new Path(url).getFileSystem(configuration).addDelegationTokens(user.getShortUserName(), tokens);
      }
      tokens.writeTokenStorageToStream(new DataOutputStream(tokenFile));
      renewer.scheduleWithFixedDelay(this::renew, RENEWAL_MINUTES, RENEWAL_MINUTES, TimeUnit.MINUTES);
    }
    encoded = new Frame.Body()
        .putBytes(settings.secrets)
        .putText(user.getShortUserName())
        .putBytes(siteFile())
        .putBytes(tokenFile.toByteArray())
        .toBytes();
  }

  /** Returns the settings that are no defaults, as the Go client has its own. */
  private byte[] siteFile() throws IOException {
    Configuration site = new Configuration(false);
    for (Map.Entry<String, String> entry : configuration) {
      String key = entry.getKey();
      String[] sources = FOR_HDFS.matcher(key).matches() ? configuration.getPropertySources(key) : null;
      if (sources != null && Arrays.stream(sources).noneMatch(source -> source.endsWith("-default.xml"))) {
        site.set(key, configuration.get(key));
      }
    }
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    site.writeXml(file);
    return file.toByteArray();
  }

  private void renew() {
    for (Token<?> token : tokens.getAllTokens()) {
      try {
        token.renew(configuration);
      } catch (IOException | InterruptedException e) {
        e.printStackTrace();
      }
    }
  }

  void close() throws InterruptedException {
    renewer.shutdownNow();
    for (Token<?> token : tokens.getAllTokens()) {
      try {
        token.cancel(configuration);
      } catch (IOException e) {
        e.printStackTrace();
      }
    }
  }

  /** Writes a worker's files into its private folder, points its environment to them, and returns its secrets. */
  static byte[] grant(byte[] encoded, File folder, Map<String, String> environment) throws IOException {
    Frame.Fields fields = new Frame.Fields(encoded);
    byte[] secrets = fields.getBytes();
    environment.put("HADOOP_USER_NAME", fields.getText());
    environment.put("HADOOP_CONF_DIR", folder.getPath());
    Files.write(new File(folder, "core-site.xml").toPath(), fields.getBytes());
    byte[] tokens = fields.getBytes();
    environment.remove("HADOOP_TOKEN_FILE_LOCATION");
    if (tokens.length > 0) {
      environment.put("HADOOP_TOKEN_FILE_LOCATION", Files.write(new File(folder, "tokens").toPath(), tokens).toString());
    }
    return secrets;
  }
}

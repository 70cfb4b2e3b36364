package org.kith.app;

import android.content.Context;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.TimeZone;
import org.json.JSONException;
import org.json.JSONObject;

/** Runs the program as the phone's person. Every call blocks. */
final class Kith {
  private static final String CERTIFICATES = "/apex/com.android.conscrypt/cacerts";
  private static Process daemon;

  private final File program;
  private final File data;
  private final File cache;

  Kith(Context context) {
    program = new File(context.getApplicationInfo().nativeLibraryDir, "libkith.so");
    data = context.getNoBackupFilesDir();
    cache = context.getCacheDir();
  }

  boolean isSetUp() {
    return new File(data, "token").exists();
  }

  /** Makes the home, with init or device join, and keeps the token that stands for the person. */
  JSONObject setUp(String... args) throws IOException {
    File home = new File(data, "kith");
    if (home.exists()) { // an attempt was cut short before its token was kept
      run("down");
      Files.move(home.toPath(), new File(data, "unfinished-" + System.currentTimeMillis()).toPath());
    }
    JSONObject created = run(args);
    write("token", created.optString("token"));
    return created;
  }

  /** Runs a command against the daemon, and returns its answer. */
  JSONObject call(String... args) throws IOException {
    up();
    return run(args);
  }

  /** Returns the daemon, once it answers. One that a command started would be replaced in mid-call. */
  Process up() throws IOException {
    synchronized (Kith.class) {
      if (daemon != null && daemon.isAlive()) {
        return daemon;
      }
      run("down");
      File log = new File(data, "kith/run/daemon.log");
      Process started = command("up", "--service").redirectError(ProcessBuilder.Redirect.appendTo(log)).start();
      if (new BufferedReader(new InputStreamReader(started.getInputStream(), StandardCharsets.UTF_8)).readLine() == null) {
        run("status"); // fails, with the daemon's own words
        throw new IOException("kith did not start; open the app again");
      }
      daemon = started;
      return started;
    }
  }

  /** Replaces a private file, whole or not at all. */
  void write(String name, String text) throws IOException {
    File file = new File(data, name);
    File next = new File(data, name + ".new");
    Files.createDirectories(file.toPath().getParent());
    Files.write(next.toPath(), text.getBytes(StandardCharsets.UTF_8), StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
    Files.move(next.toPath(), file.toPath(), StandardCopyOption.ATOMIC_MOVE);
  }

  JSONObject run(String... args) throws IOException {
    ProcessBuilder command = command(args);
    if (isSetUp()) {
      command.environment().put("KITH_TOKEN", new String(Files.readAllBytes(new File(data, "token").toPath()), StandardCharsets.UTF_8));
    }
    Process process = command.start();
    process.getOutputStream().close();
    String answer = readAll(process.getInputStream());
    String complaint = readAll(process.getErrorStream());
    try {
      return new JSONObject(answer);
    } catch (JSONException e) {
      throw new IOException(complaint.replaceFirst("^kith: ", "").trim(), e);
    }
  }

  private ProcessBuilder command(String... args) {
    List<String> argv = new ArrayList<>(Arrays.asList(program.getPath(), "--json"));
    argv.addAll(Arrays.asList(args));
    ProcessBuilder command = new ProcessBuilder(argv).directory(data);
    Map<String, String> env = command.environment();
    env.put("HOME", data.getPath());
    env.put("PREFIX", data.getPath()); // for etc/resolv.conf
    env.put("KITH_HOME", new File(data, "kith").getPath());
    env.put("XDG_CACHE_HOME", new File(data, "cache").getPath()); // the system empties its own at will
    env.put("TMPDIR", cache.getPath());
    env.put("TZ", TimeZone.getDefault().getID());
    if (new File(CERTIFICATES).isDirectory()) { // since Android 14; Go knows only the old place
      env.put("SSL_CERT_DIR", CERTIFICATES);
    }
    return command;
  }

  private static String readAll(InputStream stream) {
    try (Scanner all = new Scanner(stream, "UTF-8").useDelimiter("\\A")) {
      return all.hasNext() ? all.next() : "";
    }
  }
}

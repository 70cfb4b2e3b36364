package org.kith.app;

import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.net.ConnectivityManager;
import android.net.LinkProperties;
import android.net.Network;
import android.net.NetworkCapabilities;
import android.os.BatteryManager;
import android.util.Log;
import java.io.IOException;
import java.net.InetAddress;

/** Tells the daemon what only Android knows: the charger, whether the network is metered, and its name servers. */
final class Surroundings extends ConnectivityManager.NetworkCallback implements AutoCloseable {
  private final Context context;
  private final Kith kith;
  private volatile boolean metered;

  private final BroadcastReceiver charger = new BroadcastReceiver() {
    @Override
    public void onReceive(Context from, Intent intent) {
      Errand.power(kith, "charging", Intent.ACTION_POWER_CONNECTED.equals(intent.getAction()));
    }
  };

  Surroundings(Context context) {
    this.context = context;
    kith = new Kith(context);
    IntentFilter plugs = new IntentFilter(Intent.ACTION_POWER_CONNECTED);
    plugs.addAction(Intent.ACTION_POWER_DISCONNECTED);
    context.registerReceiver(charger, plugs);
    Intent battery = context.registerReceiver(null, new IntentFilter(Intent.ACTION_BATTERY_CHANGED));
    // Metered until the network says otherwise, so that no download starts on a guess.
    metered = true;
    Errand.power(kith, "metered", true);
    Errand.power(kith, "charging", battery != null && battery.getIntExtra(BatteryManager.EXTRA_PLUGGED, 0) != 0);
    context.getSystemService(ConnectivityManager.class).registerDefaultNetworkCallback(this);
  }

  @Override
  public void onCapabilitiesChanged(Network network, NetworkCapabilities can) {
    boolean now = !can.hasCapability(NetworkCapabilities.NET_CAPABILITY_NOT_METERED);
    if (now != metered) { // this is also called as the signal's strength changes
      metered = now;
      Errand.power(kith, "metered", now);
    }
  }

  @Override
  public void onLinkPropertiesChanged(Network network, LinkProperties link) {
    StringBuilder conf = new StringBuilder();
    for (InetAddress server : link.getDnsServers()) {
      conf.append("nameserver ").append(server.getHostAddress()).append('\n');
    }
    try {
      kith.write("etc/resolv.conf", conf.toString());
    } catch (IOException e) {
      Log.w("kith", "cannot save the name servers", e);
    }
  }

  @Override
  public void close() {
    context.unregisterReceiver(charger);
    context.getSystemService(ConnectivityManager.class).unregisterNetworkCallback(this);
  }
}

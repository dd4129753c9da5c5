// A vCenter simulator on a free loopback port. It prints its address and serves until its input closes.
package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	_ "github.com/vmware/govmomi/cns/simulator"
	_ "github.com/vmware/govmomi/pbm/simulator"
	"github.com/vmware/govmomi/simulator"
	_ "github.com/vmware/govmomi/vapi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

func main() {
	model := simulator.VPX()
	model.Datacenter, model.Host, model.ClusterHost, model.Machine = 2, 0, 1, 0
	defer model.Remove()
	if err := model.Create(); err != nil {
		log.Fatal(err)
	}
	user := url.UserPassword(os.Getenv("VCSIM_USER"), os.Getenv("VCSIM_PASSWORD"))
	model.Service.Listen = &url.URL{Host: "127.0.0.1:0", User: user}
	model.Service.RegisterEndpoints = true
	defer model.Service.NewServer().Close()

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go http.Serve(listener, corrected(model.Service.ServeMux))
	fmt.Println(listener.Addr())
	io.Copy(io.Discard, os.Stdin)
}

// corrected serves one request at a time, as this version of the simulator has races, and mends where it strays.
func corrected(next http.Handler) http.Handler {
	var turn sync.Mutex
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		turn.Lock()
		defer turn.Unlock()
		if bytes.Contains(body, []byte("VM_Task")) {
			if method, err := simulator.UnmarshalBody(types.TypeFunc(), body); err == nil {
				switch request := method.Body.(type) {
				case *types.CloneVM_Task:
					defer mendClone(request)()
				case *types.PowerOnVM_Task:
					defer reportAddress(request.This)
				}
			}
		}
		next.ServeHTTP(typedFields{w}, r)
	})
}

// typedFields fills in a custom attribute's type, which the simulator leaves empty and pyvmomi insists on.
type typedFields struct{ http.ResponseWriter }

func (w typedFields) Write(reply []byte) (int, error) {
	_, err := w.ResponseWriter.Write(bytes.ReplaceAll(reply, []byte("</name><type></type>"), []byte("</name><type>string</type>")))
	return len(reply), err
}

// The simulator lets a clone share its source's device records, and drops most of the clone's specification.
func mendClone(request *types.CloneVM_Task) (afterwards func()) {
	source, found := simulator.Map.Get(request.This).(*simulator.VirtualMachine)
	folder, placed := simulator.Map.Get(request.Folder).(*simulator.Folder)
	if !found || !placed {
		return func() {}
	}
	original, before := source.Config.Hardware.Device, len(folder.ChildEntity)
	source.Config.Hardware.Device = nil
	for _, device := range original {
		if disk, ok := device.(*types.VirtualDisk); ok {
			twin, backing := *disk, *disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo)
			twin.Backing, device = &backing, &twin
		}
		source.Config.Hardware.Device = append(source.Config.Hardware.Device, device)
	}
	return func() {
		source.Config.Hardware.Device = original
		if len(folder.ChildEntity) == before {
			return
		}
		clone := simulator.Map.Get(folder.ChildEntity[before]).(*simulator.VirtualMachine)
		clone.Config.Annotation = source.Config.Annotation
		if spec := request.Spec.Config; spec != nil {
			if spec.Annotation != "" {
				clone.Config.Annotation = spec.Annotation
			}
			if spec.NumCPUs != 0 {
				clone.Config.Hardware.NumCPU = spec.NumCPUs
			}
			if spec.MemoryMB != 0 {
				clone.Config.Hardware.MemoryMB = int32(spec.MemoryMB)
			}
		}
	}
}

var guests int

// reportAddress plays the part of VMware Tools, except in a VM whose name says that it has none.
func reportAddress(ref types.ManagedObjectReference) {
	if vm, found := simulator.Map.Get(ref).(*simulator.VirtualMachine); found && !strings.Contains(vm.Name, "toolless") {
		guests++
		vm.Guest.IpAddress = fmt.Sprintf("192.0.2.%d", guests%254+1)
	}
}

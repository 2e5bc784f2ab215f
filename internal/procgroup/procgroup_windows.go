package procgroup

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is a job object that kills its processes when its handle is closed,
// as it is when this process dies.
type group struct{ job windows.Handle }

func newGroup() (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot make a job object: %w", err)
	}
	g := &group{job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		g.close()
		return nil, fmt.Errorf("cannot set up a job object: %w", err)
	}
	return g, nil
}

// start puts the program in the job once it runs, so a child that it starts in its first instant may escape.
func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error {
		_ = windows.TerminateJobObject(g.job, 1) // the program itself is killed next
		return cmd.Process.Kill()
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = cmd.Process.WithHandle(func(process uintptr) { // it fails if the program has ended already
		_ = windows.AssignProcessToJobObject(g.job, windows.Handle(process))
	})
	return nil
}

func (g *group) close() (usedTerminal bool) {
	_ = windows.CloseHandle(g.job)
	return false
}

func remover(folder string) func() {
	return func() { _ = os.RemoveAll(folder) } // what is still open stays among the temporary files
}
